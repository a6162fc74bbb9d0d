import { statfsSync } from "node:fs";

/** Linux's numbers for the file systems that another machine may have open too. */
const SHARED_ON_LINUX = {
  nfs: 0x6969,
  smb: 0x517b,
  smb2: 0xfe534d42,
  cifs: 0xff534d42,
  // sshfs, virtiofs and the folders that Docker Desktop shares.
  fuse: 0x65735546,
  // The Windows drives of WSL.
  v9fs: 0x01021997,
  vboxsf: 0x786f4256,
  ceph: 0x00c36400,
  afs: 0x5346414f,
  kafs: 0x6b414653,
  lustre: 0x0bd00bd0,
  gpfs: 0x47504653,
  beegfs: 0x19830326,
  gfs2: 0x01161970,
  ocfs2: 0x7461636f,
};

/** Where that cannot be told, the answer is yes, which costs only speed. */
export function mayBeNetworkMount(folder: string): boolean {
  try {
    // A mapped drive resolves to its UNC path too.
    if (Deno.build.os === "windows") return /^\\\\(\?\\UNC\\|[^?])/i.test(Deno.realPathSync(folder));
    const { type } = statfsSync(folder);
    // Other systems number their file systems as they load them.
    if (Deno.build.os !== "linux") return type !== statfsSync("/").type;
    return Object.values(SHARED_ON_LINUX).includes(type >>> 0);
  } catch {
    return true;
  }
}
