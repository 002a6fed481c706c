import { resolve } from "node:path";
import { quoted } from "../../channels/text.ts";
import type { Transcribe } from "../../config/schema.ts";
import { ownSecretNames } from "../../config/secret-uses.ts";
import type { Job } from "../../queue/jobs.ts";
import { type Attachment, MAX_TEXT, type Message } from "../../queue/message.ts";
import { logPath, noteInLog } from "../../system/log.ts";
import { longerThan, MIB, oneLine, shorten } from "../../system/text.ts";
import type { Window } from "../../system/time.ts";
import type { Needs } from "../jobs/context.ts";
import { isOnlySpeech, isSendersVoice, recordingsIn } from "./recordings.ts";

type Dependencies = Needs<"brain" | "config" | "processes">;
type Settings = Exclude<Transcribe, false>;

const LOG = "transcribe";
/** No assistant or sensor can have this name. */
const STATE = "_transcribe";
const TURNED_OFF =
  "I cannot listen to audio yet, so please type it. To turn that on, run bf init in my folder, which says what to install and how to set transcribe in bf.yaml.";
const CUT = "The transcript is too long for one message, so I got only its start.";

/** What became of a message's recordings. */
export interface Transcription {
  /** With the transcripts in its text, and each recording marked as tried. */
  message: Message;
  /** Adds the transcripts to what a program has made of the message. */
  addTo(text: string): string;
  /** For the sender: what was not understood, or was cut. */
  notice?: string;
  /** Nothing is left for an agent to answer. */
  isEmpty: boolean;
}

interface Result {
  recording: Attachment;
  words?: string;
  notice?: string;
}

export async function transcribeMessage(
  runtime: Dependencies,
  { job, message, settings }: { job: Job; message: Message; settings: Settings | undefined },
  signal: AbortSignal,
): Promise<Transcription> {
  const results: Result[] = [];
  for (const recording of recordingsIn(message)) {
    if (signal.aborted) break;
    if (!settings) {
      results.push({ recording, notice: TURNED_OFF });
      continue;
    }
    const run = { settings, file: resolve(runtime.brain.root, recording.path), agent: job.agent, window: job.request };
    const { words, error } = await runTranscriber(runtime, run, signal);
    const notice =
      error && `I could not transcribe ${recording.name}: the transcriber ${error}. Please type it instead.`;
    results.push({ recording, words, notice });
  }
  return transcriptionOf(message, results);
}

interface TranscriberRun {
  settings: Settings;
  file: string;
  agent: string;
  window: Window;
}

/** Gives the words in a file, or what completes "the transcriber …". */
export async function runTranscriber(
  { brain, config, processes }: Dependencies,
  { settings: { command: argv, timeout }, file, agent, window }: TranscriberRun,
  signal: AbortSignal,
): Promise<{ words?: string; error?: string }> {
  const withheld = ownSecretNames(config());
  const command = { program: agent, argv, placeholders: { file }, withheld, window, log: LOG, state: STATE };
  const { error, stdout } = await processes.run({ ...command, timeout, maxBytes: MIB }, signal);
  if (error) return { error };
  const words = oneLine(stdout.toString().replace(/\p{Cc}/gu, " "));
  if (words) return { words };
  noteInLog(brain.root, LOG, "the command printed nothing");
  return { error: `heard no words; see ${logPath(LOG)}` };
}

function transcriptionOf(message: Message, results: Result[]): Transcription {
  const heard = results.filter(({ words }) => words);
  const own = heard.filter(({ recording }) => isSendersVoice(message, recording));
  const others = heard
    .filter((one) => !own.includes(one))
    .map(({ recording, words }) => quoted(`Transcript of ${recording.name}: ${words}`));
  // The sender's come first, since nothing after a forward counts as theirs.
  const joined = (text: string) => [...own.map(({ words }) => words), text, ...others].filter(Boolean).join("\n\n");
  const addTo = (text: string) => shorten(joined(text), MAX_TEXT);
  const attachments = message.attachments?.map((one) => {
    const result = results.find(({ recording }) => recording === one);
    return result ? { ...one, transcribed: result.words !== undefined } : one;
  });
  const notices = new Set(results.flatMap(({ notice }) => notice ?? []));
  if (longerThan(joined(message.text), MAX_TEXT)) notices.add(CUT);
  return {
    message: { ...message, text: addTo(message.text), attachments },
    addTo,
    notice: [...notices].join("\n") || undefined,
    isEmpty: isOnlySpeech(message) && heard.every(({ recording }) => recording.quoted),
  };
}
