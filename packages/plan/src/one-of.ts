import { type TLiteral, type TUnion, Type } from "@sinclair/typebox";

/** A choice of strings. The description lists them, as a validator's error names only the first. */
export const OneOf = <const T extends string>(values: readonly T[], about = ""): TUnion<TLiteral<T>[]> =>
  Type.Union(
    values.map((value) => Type.Literal(value)),
    { description: `${about} One of: ${values.join(", ")}.`.trim() },
  ) as TUnion<TLiteral<T>[]>;
