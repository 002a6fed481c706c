// Preloaded into `bf`: writes its commands, arguments and flags to a file, with the aliases that help leaves out.
// The bundle exports nothing, but each of Commander's commands listens for its options, which gives them away.
const { EventEmitter } = require("node:events");
const { appendFileSync } = require("node:fs");

const roots = new Set();
const { on } = EventEmitter.prototype;

EventEmitter.prototype.on = function (event, listener) {
  if (String(event).startsWith("option:")) roots.add(rootOf(this));
  return on.call(this, event, listener);
};

const rootOf = (command) => (command.parent ? rootOf(command.parent) : command);

function linesOf(command, name) {
  const visible = command.createHelp().visibleCommands(command);
  return [
    name,
    ...command.registeredArguments.flatMap((argument, index) => argumentLines(argument, `${name} ARG${index + 1}`)),
    ...command.options.flatMap((option) => flagLines(option, `${name} ${option.long}`)),
    ...visible.flatMap((child) => linesOf(child, `${name} ${child.name()}`)),
  ];
}

function argumentLines({ required, argChoices = [] }, label) {
  return [`${label}${optional(!required)}`, ...argChoices.map((choice) => `${label} ${choice}`)];
}

function flagLines(option, flag) {
  const forms = [...(option.required ? [] : [""]), ...(option.required || option.optional ? [" VALUE"] : [])];
  const choices = (option.argChoices ?? []).map((choice) => `${flag} ${choice}`);
  return [...forms.map((form) => `${flag}${form}${optional(!option.mandatory)}`), ...choices];
}

const optional = (isOptional) => (isOptional ? " (optional)" : "");

process.on("exit", () => {
  const lines = [...roots].flatMap((root) => linesOf(root, root.name()));
  appendFileSync(process.env.TEST_GRAMMAR_FILE, `${lines.join("\n")}\n`);
});
