// What a run loads, as one piece.
export { changesOf } from "./changes.ts";
export { Checkpoint } from "./checkpoint.ts";
export { Scanner } from "./scanner.ts";
export { Store } from "./store.ts";
