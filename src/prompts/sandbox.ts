export interface Confinement {
  /** The brain. */
  root: string;
  /** The working folder comes first. */
  write: string[];
  /** Only those that the owner has named. */
  read: string[];
  network: string[];
  hasHostBash: boolean;
  /** A write outside its folders can succeed, into a folder that goes with the command. */
  losesWrites: boolean;
}

const WITH_HOST_BASH =
  "When the task needs more, call mcp__bf__HostBash, which runs one command outside once the owner approves it.";
const WITHOUT_HOST_BASH =
  "When the task needs more, say so: the owner can add a folder or a host under `sandbox` in bf.yaml.";

/** Tells the model where it works, so that it does not take a refusal for a fault to get around. */
export function describeSandbox(confinement: Confinement): string {
  const { root, write, read, network, hasHostBash, losesWrites } = confinement;
  const [folder, ...others] = write;
  const lines = [
    `Your commands and file tools run in a sandbox. You work in ${folder}, and your files stay there between messages.`,
    others.length > 0 && `You can also change ${others.join(", ")}.`,
    read.length > 0 && `You can read ${read.join(", ")}.`,
    "The system's programs, your skills and this conversation's attachments can be read.",
    `For a command or a file tool, the path of an attachment starts at ${root}/.`,
    "The owner's other files, keys and local servers are out of reach. Use the search and read tools for their notes.",
    "To a command, such a file looks missing.",
    `A write outside your folders ${losesWrites ? "is lost even if it seems to succeed" : "fails, or in /tmp is lost"}.`,
    "Make a new repository in a subfolder. After that turn, its Git config and hooks are read-only.",
    network.length > 0 && `Commands can reach ${network.join(", ")}.`,
    `A command that needs any ${network.length > 0 ? "other " : ""}host either waits while the owner is asked, or fails.`,
    "No process outlasts your turn. Do not try to get around these limits.",
    hasHostBash ? WITH_HOST_BASH : WITHOUT_HOST_BASH,
  ];
  return lines.filter(Boolean).join(" ");
}
