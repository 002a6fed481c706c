import fs from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { findExecutable, shellQuote } from "../../system/environment.ts";
import { listFolder } from "../../system/files.ts";
import { packageRoot } from "../../system/installation.ts";
import { expand } from "../../system/text.ts";

const SCRIPT = "transcribe.sh";
const SETTING = `transcribe: { command: [sh, ${SCRIPT}, "{{file}}"] }`;
const NAMES = ["whisper.cpp", "whisper-cpp", "whisper"];
/** The best for a short note on a laptop first. Files of other names are no speech models, or are for tests. */
const SIZES = ["small", "base", "large-v3-turbo", "medium", "large", "tiny"];

interface Transcribing {
  /** For bf.yaml. */
  settings: string;
  /** For the owner of a brain that has no transcriber yet. */
  advice: string;
  files: Record<string, string>;
}

/** What a new brain transcribes with: whisper.cpp where this machine has all that it needs, and else a hint. */
export function starterTranscriber(): Transcribing {
  const whisper = findProgram("whisper-cli") ?? findProgram("whisper-cpp");
  if (!whisper) return hint("install whisper.cpp, a ggml model and ffmpeg");
  const model = findModel(whisper);
  if (!model) return hint("download a ggml model for whisper.cpp");
  const convert = conversion();
  if (!convert) return hint("install ffmpeg or opus-tools, without which whisper.cpp cannot read them");
  const template = fs.readFileSync(join(packageRoot, "templates/transcribe", SCRIPT), "utf8");
  return {
    settings: `# Voice notes become text on this machine, with whisper.cpp.\n${SETTING}`,
    advice: `To turn voice notes on, put this line in bf.yaml:\n\n  ${SETTING}`,
    files: { [SCRIPT]: expand(template, { convert, whisper: shellQuote(whisper), model: shellQuote(model) }) },
  };
}

function hint(missing: string): Transcribing {
  const first = `To have it understand voice notes, ${missing}.`;
  const settings = `# ${first}\n# Then run bf init again, and use this line:\n# ${SETTING}`;
  return { settings, advice: `${first} Then run bf init again.`, files: {} };
}

function findProgram(name: string): string | undefined {
  return findExecutable(name, "/");
}

function conversion(): string | undefined {
  const [ffmpeg, opusdec] = [findProgram("ffmpeg"), findProgram("opusdec")];
  if (ffmpeg) return `${shellQuote(ffmpeg)} -nostdin -v error -y -i "$1" -vn -ar 16000 -ac 1 "$wav"`;
  // It reads MP3, FLAC and WAV by itself.
  return opusdec && `${shellQuote(opusdec)} --quiet --rate 16000 "$1" "$wav" || cp "$1" "$wav"`;
}

function findModel(whisper: string): string | undefined {
  const home = homedir();
  const parents = [home, join(home, ".cache"), join(home, ".local/share"), join(dirname(whisper), "../share")];
  const named = parents.flatMap((parent) => NAMES.map((name) => join(parent, name)));
  // A build from source lies in build/bin/ of its checkout.
  const checkout = join(dirname(fs.realpathSync(whisper)), "../..");
  const folders = [...named, checkout].flatMap((folder) => [folder, join(folder, "models")]);
  const files = folders.flatMap((folder) => listFolder(folder).map((name) => ({ name, path: join(folder, name) })));
  const models = SIZES.flatMap((size) => files.filter(({ name }) => RegExp(`^ggml-${size}.*\\.bin$`).test(name)));
  return (models.find(({ name }) => !/\.en\b/.test(name)) ?? models[0])?.path;
}
