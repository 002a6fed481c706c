import type { Brain } from "./brain.ts";
import { readConfigText } from "./load.ts";
import { saveWithSecrets, validated } from "./save.ts";
import type { SensorKind } from "./sensor-kinds.ts";
import { replaceKey, setKey } from "./yaml-edit.ts";

/** A built-in sensor, as it is to stand in bf.yaml. */
export interface SensorAddition {
  name: string;
  kind: SensorKind;
  settings: object;
  refresh?: string;
  lookback?: string;
  /** Values by the names of their variables. */
  secrets: Record<string, string>;
}

/** The text of bf.yaml with the sensor in it. Throws a Failure unless that is valid. */
export function withSensor(original: string, { name, kind, settings, refresh, lookback }: SensorAddition): string {
  const path = ["sensors", name];
  // The round trip drops what is undefined, at any depth.
  const { own, ...timing } = JSON.parse(JSON.stringify({ own: settings, refresh, lookback }));
  return validated(() => setKey(replaceKey(original, [...path, kind], own), path, timing));
}

export function addSensor(brain: Brain, addition: SensorAddition): void {
  saveWithSecrets(brain, withSensor(readConfigText(brain.root), addition), addition.secrets);
}
