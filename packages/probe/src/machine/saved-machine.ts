import { type Machine, MachineSchema } from "@funfa/plan/machine";
import { Value } from "@sinclair/typebox/value";

/** The machine in the output of `funfa doctor --json`. Throws an Error that says what is wrong. */
export function decodeSavedMachine(text: string): Machine {
  const machine: unknown = JSON.parse(text)?.machine;
  if (machine === undefined) throw new Error('it has no "machine"');
  const fault = Value.Errors(MachineSchema, machine).First();
  if (fault) {
    const expected = fault.schema.description ?? fault.message;
    throw new Error(`machine${fault.path.replaceAll("/", ".")} is not valid. ${expected}`);
  }
  return Value.Clean(MachineSchema, machine) as Machine;
}
