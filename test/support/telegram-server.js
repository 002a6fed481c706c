// A Bot API server on loopback that enforces Telegram's documented rules. It needs no test runner, so a benchmark can use it.

import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { isDeepStrictEqual } from "node:util";
import { parseHtml } from "./telegram-html.js";

export const TOKEN = "1000:made-up_Secret";
export const OWNER = 42;
export const FORUM = { id: -1007, type: "supergroup", is_forum: true };

export const refusal = (error_code, description, parameters) => ({ ok: false, error_code, description, parameters });
export const tooMany = (seconds) => refusal(429, `Too Many Requests: retry after ${seconds}`, { retry_after: seconds });
const badRequest = (why) => refusal(400, `Bad Request: ${why}`);
const success = (result) => ({ ok: true, result });

export class TelegramServer {
  /** Every request: `{method, ...parameters}`. */
  calls = [];
  /** The messages that people see: their parameters, with `html` as sent and `text` as shown. */
  shown = [];
  /** The updates that are not confirmed yet. */
  pending = [];
  /** How often a poll displaced another. */
  conflicts = 0;
  /** By method: given the parameters, gives a refusal, "hang", or nothing. "reset" and "mute" act, and do not reply. */
  faults = {};
  /** The contents of files, by id. A promise is a slow download. */
  files = {};
  /** By id, the paths on disk that a server gives when it runs with `--local`. It serves no such file. */
  localPaths = {};
  /** A poll may give fewer updates than are waiting, and so split an album. */
  mostPerPoll = 100;
  /** The users who never started the bot, which therefore cannot write to them. */
  unstarted = [];
  /** By id, the presses: `answer` holds the bot's once it has come. */
  presses = {};
  token = TOKEN;
  nextUpdate = 500;
  nextMessage = 1;
  #port = 0;
  #waiting;
  /** The kinds of update that the last poll to name any has asked for. */
  #allowed;
  #server = createServer((request, response) => this.#serve(request, response).catch(() => response.destroy()));

  get url() {
    return `http://127.0.0.1:${this.#port}`;
  }

  get me() {
    return { id: Number.parseInt(this.token, 10), is_bot: true, first_name: "Test", username: "Test_bot" };
  }

  get isPolled() {
    return this.#waiting !== undefined;
  }

  /** Comes back on the same port after `stop`. */
  async start() {
    await once(this.#server.listen(this.#port, "127.0.0.1"), "listening");
    this.#port = this.#server.address().port;
    return this;
  }

  stop() {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  callsOf(method) {
    return this.calls.filter((call) => call.method === method);
  }

  /** Someone writes to the bot: the owner in private, unless `from` or `chat` say otherwise. */
  say(text, { from = OWNER, chat = { id: from, type: "private" }, ...rest } = {}) {
    const date = Math.floor(Date.now() / 1000);
    const message = { message_id: this.nextMessage++, date, from: { id: from }, chat, text, ...rest };
    return this.#publish("message", message);
  }

  /** Photos with these contents, as one album. `members` amends each message, by its index. */
  sayAlbum(contents, members = () => {}) {
    const media_group_id = `album ${this.nextMessage}`;
    return contents.map((content, index) =>
      this.say(undefined, { media_group_id, photo: this.photo(content), ...members(index) }),
    );
  }

  /** As the apps send a long text: in messages of 4,096 characters. */
  sayLong(text, members = () => {}) {
    return text.match(/.{1,4096}/gs).map((part, index) => this.say(part, members(index)));
  }

  edit(message, changes) {
    return this.#publish("edited_message", { ...message, edit_date: Math.floor(Date.now() / 1000), ...changes });
  }

  /** Someone presses the button with this label. A changed app can send other `data`, under any message. */
  press(shown, label, { from = OWNER, chat = { id: shown.chat.id, type: "private" }, data, ...rest } = {}) {
    const button = shown.reply_markup?.inline_keyboard.flat().find(({ text }) => text === label);
    const message = { message_id: shown.message_id, date: 1, chat, from: this.me, text: shown.text, ...rest };
    const id = `${4_000_000_000_000_000_000n + BigInt(this.nextUpdate)}`;
    this.presses[id] = {};
    const query = { id, from: { id: from }, message, chat_instance: "7", data: data ?? button.callback_data };
    this.#publish("callback_query", query);
    return this.presses[id];
  }

  /** The sizes of a photo, of which only the largest has this content. */
  photo(content) {
    const file_id = `photo-${Object.keys(this.files).length}`;
    Object.assign(this.files, { [`${file_id}-small`]: "thumbnail", [file_id]: content });
    return [{ file_id: `${file_id}-small` }, { file_id }];
  }

  #publish(kind, message) {
    if (this.#allowed && !this.#allowed.includes(kind)) return message;
    this.pending.push({ update_id: this.nextUpdate++, [kind]: message });
    this.#waiting?.(this.#batch());
    return message;
  }

  #batch(limit = 100) {
    return success(this.pending.slice(0, Math.min(limit, this.mostPerPoll, 100)));
  }

  async #serve(request, response) {
    const [, isFile, token, method] = /^(\/file)?\/bot([^/]*)\/(.*)$/.exec(request.url);
    const query = await parametersOf(request);
    const answer = (body) => response.writeHead(body.error_code ?? 200).end(JSON.stringify(body));
    this.calls.push({ method, ...query });
    if (token !== this.token) return answer(refusal(401, "Unauthorized"));
    if (isFile) return this.files[method] ? response.end(await this.files[method]) : response.destroy();
    const fault = this.faults[method]?.(query);
    if (fault === "hang") return;
    if (fault?.error_code) return answer(fault);
    const result = await this.#act(method, query, response);
    if (fault === "mute") return;
    return fault === "reset" ? request.socket.resetAndDestroy() : answer(result);
  }

  #act(method, query, response) {
    if (method === "getUpdates") return this.#getUpdates(query, response);
    if (this.unstarted.includes(Number(query.chat_id))) {
      return refusal(403, "Forbidden: bot can't initiate conversation with a user");
    }
    if (method === "sendMessage") return this.#sendMessage(query);
    if (method === "sendDocument") return this.#sendFile(query, "document");
    if (method === "sendPhoto") return this.#sendFile(query, "photo");
    if (method === "answerCallbackQuery") return this.#answerCallbackQuery(query);
    if (method === "editMessageReplyMarkup") return this.#editMessageReplyMarkup(query);
    if (method === "editMessageText") return this.#editMessageText(query);
    if (method === "deleteMessage") return this.#deleteMessage(query);
    if (method === "getMe") return success(this.me);
    if (method === "sendChatAction") return success(true);
    if (method === "getFile") return this.#getFile(query);
    return refusal(404, "Not Found");
  }

  #getFile({ file_id }) {
    return success({ file_id, file_path: this.localPaths[file_id] ?? file_id });
  }

  #getUpdates({ offset = 0, timeout = 0, limit, allowed_updates }, response) {
    this.#allowed = allowed_updates ?? this.#allowed;
    if (this.#waiting) this.conflicts += 1;
    this.#waiting?.(refusal(409, "Conflict: terminated by other getUpdates request"));
    this.pending = this.pending.filter((update) => update.update_id >= offset);
    if (this.pending.length > 0 || timeout === 0) return this.#batch(limit);
    return new Promise((resolve) => {
      const finish = (result = success([])) => {
        clearTimeout(timer);
        if (this.#waiting === finish) this.#waiting = undefined;
        resolve(result);
      };
      const timer = setTimeout(finish, Math.min(timeout, 50) * 1000);
      for (const event of ["end", "close"]) response.socket.on(event, () => finish());
      this.#waiting = finish;
    });
  }

  #sendMessage(query) {
    const { chat_id, message_thread_id, parse_mode } = query;
    const { text, fault } = textOf(query);
    if (fault) return badRequest(fault);
    if (message_thread_id === 1) return badRequest("message thread not found");
    const buttons = query.reply_markup?.inline_keyboard.flat() ?? [];
    if (buttons.some(({ callback_data }) => !callback_data || Buffer.byteLength(callback_data) > 64)) {
      return badRequest("BUTTON_DATA_INVALID");
    }
    const message = { message_id: this.nextMessage++, chat: { id: Number(chat_id) }, from: this.me, text };
    this.shown.push({ ...query, ...message, html: parse_mode && query.text });
    return success({ ...message, ...(message_thread_id && { message_thread_id, is_topic_message: true }) });
  }

  #sendFile(query, kind) {
    const { bytes, name } = query[kind] ?? {};
    if (!bytes?.length) return badRequest("file must be non-empty");
    if (bytes.length > 50 * 2 ** 20) return refusal(413, "Request Entity Too Large");
    if (query.caption?.length > 1024) return badRequest("message caption is too long");
    const fault = kind === "photo" && photoFault(bytes);
    if (fault) return badRequest(fault);
    const message = { message_id: this.nextMessage++, chat: { id: Number(query.chat_id) }, from: this.me };
    this.shown.push({ ...query, ...message, text: "" });
    return success({
      ...message,
      [kind]: kind === "photo" ? [{ file_id: "sent" }] : { file_id: "sent", file_name: name },
    });
  }

  #answerCallbackQuery({ callback_query_id, text = "" }) {
    const press = this.presses[callback_query_id];
    if (!press || press.answer)
      return badRequest("query is too old and response timeout expired or query ID is invalid");
    if (text.length > 200) return badRequest("MESSAGE_TOO_LONG");
    press.answer = { text };
    return success(true);
  }

  #editMessageReplyMarkup(query) {
    const message = this.#find(query);
    if (!message) return badRequest("message to edit not found");
    if (isDeepStrictEqual(message.reply_markup, query.reply_markup)) return badRequest("message is not modified");
    message.reply_markup = query.reply_markup;
    return success({ message_id: message.message_id, chat: message.chat, from: this.me, text: message.text });
  }

  #editMessageText(query) {
    const message = this.#find(query);
    if (!message) return badRequest("message to edit not found");
    const { text, fault } = textOf(query);
    if (fault) return badRequest(fault);
    const isSame = text === message.text && isDeepStrictEqual(query.entities ?? [], message.entities ?? []);
    if (isSame) return badRequest("message is not modified");
    Object.assign(message, { text, entities: query.entities, html: query.parse_mode && query.text });
    return success({ message_id: message.message_id, chat: message.chat, from: this.me, text });
  }

  #deleteMessage(query) {
    const message = this.#find(query);
    if (!message) return badRequest("message to delete not found");
    this.shown.splice(this.shown.indexOf(message), 1);
    return success(true);
  }

  #find({ chat_id, message_id }) {
    return this.shown.find((one) => one.message_id === message_id && one.chat.id === Number(chat_id));
  }
}

/** From JSON, or from a form, in which `attach://NAME` stands for the file of that name. */
async function parametersOf(request) {
  const body = await buffer(request);
  const boundary = /boundary=(.+)/.exec(request.headers["content-type"] ?? "")?.[1];
  if (!boundary) return JSON.parse(body.toString() || "{}");
  const fields = {};
  for (const part of `\r\n${body.toString("latin1")}`.split(`\r\n--${boundary}`).slice(1, -1)) {
    const [headers, bytes] = /^(.*?)\r\n\r\n(.*)$/s
      .exec(part)
      .slice(1)
      .map((half) => Buffer.from(half, "latin1"));
    // Telegram ends a name at a semicolon, even between quotes.
    const name = /filename="?([^";\r]+)/.exec(headers)?.[1];
    const text = bytes.toString();
    fields[/\bname="([^"]+)"/.exec(headers)[1]] = name ? { name, text, bytes } : text;
  }
  const attached = (key) => fields[fields[key]?.replace?.("attach://", "")] ?? fields[key];
  return { ...fields, document: attached("document"), photo: attached("photo") };
}

/** Of pictures it knows only PNG. */
function photoFault(bytes) {
  if (bytes.length > 10 * 2 ** 20) return "file is too big for a photo";
  if (bytes.toString("latin1", 1, 4) !== "PNG") return "IMAGE_PROCESS_FAILED";
  const sides = [bytes.readUInt32BE(16), bytes.readUInt32BE(20)];
  const isOutside = sides[0] + sides[1] > 10_000 || Math.max(...sides) > 20 * Math.min(...sides);
  return isOutside ? "PHOTO_INVALID_DIMENSIONS" : undefined;
}

/** The text that a message would show, or why it is refused. An entity is measured in UTF-16 code units. */
function textOf({ text: given, parse_mode, entities = [] }) {
  const text = parse_mode === "HTML" ? parseHtml(given) : given;
  const isOutside = ({ offset, length }) => offset < 0 || offset + length > given.length;
  if (text === undefined || entities.some(isOutside)) return { fault: "can't parse entities" };
  if (text.trim() === "") return { fault: "message text is empty" };
  if (text.length > 4096 || Buffer.byteLength(given) > 32_768) return { fault: "message is too long" };
  if (/\p{Surrogate}/u.test(text)) return { fault: "strings must be encoded in UTF-8" };
  return { text };
}
