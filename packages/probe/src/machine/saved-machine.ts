import { type Machine, MachineSchema } from "@funfa/plan/machine";
import { savedJson } from "@funfa/plan/saved-json";
import { Value } from "@sinclair/typebox/value";

/** The machine in the output of `funfa doctor --json`. Throws an Error that says what is wrong. */
export function decodeSavedMachine(bytes: Uint8Array): Machine {
  const json = savedJson(bytes);
  if ("fault" in json) throw new Error(json.fault);
  const machine = (json.value as { machine?: unknown } | null)?.machine;
  if (machine === undefined) throw new Error('It has no "machine"');
  const fault = Value.Errors(MachineSchema, machine).First();
  if (fault) {
    const expected = fault.schema.description ?? fault.message;
    throw new Error(`machine${fault.path.replaceAll("/", ".")} is not valid. ${expected}`);
  }
  return Value.Clean(MachineSchema, machine) as Machine;
}
