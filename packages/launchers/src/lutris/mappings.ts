import { at, isRecord, launchOptionsMapping, type Mapping, stringAt } from "../settings/document.ts";
import { isVariableName, joinField, splitField } from "../settings/launch-fields.ts";

export const protonMapping: Mapping = {
  fields: [["wine", "version"]],
  valueIn: (data) => stringAt(data, "wine", "version"),
  valuesFor: (name) => [name || undefined],
};

function variablesIn(data: unknown): [name: string, value: unknown][] {
  const env = at(data, "system", "env");
  return isRecord(env) ? Object.entries(env) : [];
}

export const optionsMapping = (home: string): Mapping =>
  launchOptionsMapping(
    home,
    [
      ["system", "env"],
      ["system", "prefix_command"],
      ["game", "args"],
    ],
    (data) => ({
      env: new Map(
        variablesIn(data)
          .filter(([name]) => isVariableName(name))
          .map(([name, value]) => [name, stringAt(value)]),
      ),
      // Lutris expands variables in this one field.
      wrappers: splitField(stringAt(data, "system", "prefix_command").replace(/\$HOME\b/g, () => home)),
      args: splitField(stringAt(data, "game", "args")),
    }),
    ({ env, wrappers, args }, data) => {
      const kept = variablesIn(data).filter(
        ([name, value]) => !isVariableName(name) || env.get(name) === stringAt(value),
      );
      const variables = [...kept, ...[...env].filter(([name]) => !kept.some(([other]) => other === name))];
      return [
        variables.length > 0 ? Object.fromEntries(variables) : undefined,
        joinField(wrappers) || undefined,
        joinField(args) || undefined,
      ];
    },
  );
