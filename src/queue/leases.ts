import type { Queue } from "./open.ts";

/** One process at a time dispatches an assistant's work. */
export interface Lease {
  agent: string;
  owner: string;
  command: "watch" | "update";
}

/** Takes the leases that no living process holds, and gives back the ones that another does. */
export function takeLeases(queue: Queue, wanted: Lease[], isAlive: (owner: string) => boolean): Lease[] {
  const holderOf = (agent: string) => queue.get<Lease>("SELECT * FROM leases WHERE agent = ?", agent);
  return queue.transaction(() =>
    wanted.flatMap(({ agent, owner, command }) => {
      const held = holderOf(agent);
      if (held?.owner === owner) return [];
      if (held && isAlive(held.owner)) return [held];
      queue.run("INSERT OR REPLACE INTO leases (agent, owner, command) VALUES (?, ?, ?)", agent, owner, command);
      return [];
    }),
  );
}

export function releaseLeases(queue: Queue, owner: string): void {
  queue.run("DELETE FROM leases WHERE owner = ?", owner);
}
