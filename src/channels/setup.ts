// What `bf channel add` needs to know of each kind of channel.

/** By each question's key, secrets included, and `api_url` when it was given. One left open is absent. */
export type Answers = Readonly<Record<string, string | undefined>>;

export interface Question {
  /** In snake_case. `imap_host` is also the flag `--imap-host`. */
  key: string;
  /** A few words, such as "the bot's token". */
  label: string;
  /** Where to find the answer. Shown only when a terminal asks for it. */
  help?: string;
  /** Never shown, and never a flag's value. It is stored apart, and the setting `key` names its variable. */
  secret?: boolean;
  /** Asked for only by its flag, and may be left open. */
  optional?: boolean;
  /** Whether the earlier answers make it needless. */
  skip?(earlier: Answers): boolean;
  /** The answer that stands unless another is given. */
  suggest?(earlier: Answers): string | undefined;
}

export interface Owner {
  /** As `allow` lists them, and as their messages name their sender. */
  id: string;
  /** Where they wrote from. Absent when they were named by `--allow`. */
  conversation?: string;
  /** Settings that only their message could tell. */
  learned?: Answers;
}

export interface Pairing {
  /** Digits, valid this once. */
  code: string;
  /** Tells the person where to send the code. Call it once the code would be noticed. */
  show(instruction: string): void;
}

/** Its methods reject with a one-line `Failure`: the cause, then the remedy. Secrets are cleared from it for them. */
export interface Setup {
  /** Where to get what will be asked for. Shown first, on a terminal and by `--help`. */
  guide: string;
  /** In place of `guide` for a channel that is there already, where following that would make a second bot. */
  guideToRenew?: string;
  questions: Question[];
  /** Tries the answers against the provider, and says in a sentence what it reached. */
  check(answers: Answers, signal: AbortSignal): Promise<string>;
  /** For a test that only the person can see. It is asked on a terminal, and elsewhere the remedy is just told. */
  confirm?: { question: string; remedy(): string };
  /** Waits for whoever sends the code in private, until `signal` aborts. Without it, `allow` is asked for. */
  pair?(answers: Answers, pairing: Pairing, signal: AbortSignal): Promise<Owner>;
  /** What was typed after `--allow`, as messages name that sender. */
  senderOf?(typed: string): string;
  /** The settings for bf.yaml, such as `default`. Secrets, `allow` and `api_url` are added for it. */
  settings(answers: Answers, owner: Owner | undefined): Record<string, unknown>;
}
