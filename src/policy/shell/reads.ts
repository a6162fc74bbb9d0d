import type { Arg } from "./words.ts";

/** All that a program reads, where it is known to do nothing else. */
export interface Reads {
  /** Files whose contents it may show. */
  files?: Arg[];
  /** Paths of which it shows only names, sizes and times. */
  names?: Arg[];
  /** Set where it also reads what is in the folders among `files`. */
  search?: Search;
}

export interface Search {
  followsLinks: boolean;
  /** Whether it opens a file, or enters a folder, of this name. */
  picks(entry: Deno.DirEntry): boolean;
}
