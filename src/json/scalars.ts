import type { Json } from "../base/json.js";
import type { Cursor } from "./cursor.js";

const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?(?![\w.])/y;
const WORD = /(?:true|false|null|True|False|None)\b/y;
const LAST_TOKEN = /[\w.+-]{0,400}\s*$/y;

function isHeldExactly(literal: string, value: number): boolean {
  if (value === 0) return !/^[^eE]*[1-9]/.test(literal);
  if (Math.abs(value) <= Number.MAX_SAFE_INTEGER) return true;
  if (!Number.isFinite(value)) return false;
  // An exponent says that the number is approximate. A long run of digits is an id or a sum of money.
  if (/[eE]/.test(literal)) return true;
  return String(value) === literal || String(BigInt(value)) === literal.replace(/\.0+$/, "");
}

/** Reads a number, a boolean or null. */
export function readScalar(cursor: Cursor): Json | undefined {
  const literal = cursor.take(NUMBER);
  if (literal !== undefined) {
    const value = Number(literal);
    if (isHeldExactly(literal, value)) return value;
    cursor.committed = true;
    return cursor.fail(`the number ${literal.slice(0, 40)} would lose its value in a 64-bit float`);
  }
  const word = cursor.take(WORD);
  if (word === undefined) {
    return cursor.take(LAST_TOKEN) === undefined ? cursor.fail("a value was expected") : cursor.failAtEnd();
  }
  if (word !== word.toLowerCase()) cursor.repaired("replaced Python's True, False or None");
  return /^n/i.test(word) ? null : /^t/i.test(word);
}
