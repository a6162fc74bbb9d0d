// `node:path` loads much of Node's runtime with it, which is a tenth of a short command. This package is the
// same code for POSIX, alone.
// @ts-types="@types/path-browserify"
import posixPath from "path-browserify";

export const posix = posixPath;

/** For Windows, and for Windows' spellings on any system. */
export function windowsPath(): typeof import("node:path").win32 {
  return process.getBuiltinModule("node:path").win32;
}

export const { basename, delimiter, dirname, isAbsolute, join, parse, relative, resolve, sep } =
  Deno.build.os === "windows" ? windowsPath() : posix;
