export { setUp } from "./sandbox.ts";
