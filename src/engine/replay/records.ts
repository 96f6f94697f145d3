import type { CallRecord, EventBody } from "../events.js";

const isCallRecord = (event: EventBody): event is CallRecord =>
  event.type === "call-finished" || event.type === "call-failed";

/** The records that count, in journal order. */
export function liveRecords(events: readonly EventBody[]): CallRecord[] {
  const live = new Map<string, CallRecord>();
  for (const event of events) {
    if (isCallRecord(event)) live.set(event.call, event);
    else if (event.type === "rewound") for (const call of event.calls) live.delete(call);
  }
  return [...live.values()];
}

/** A recorded call, and those that started after it had ended. One that ran beside it cannot depend on it. */
export function callsFrom(from: string, events: readonly EventBody[]): string[] {
  const later = events.slice(events.findLastIndex((event) => isCallRecord(event) && event.call === from));
  const started = new Set(later.flatMap((event) => (event.type === "call-started" ? [event.call] : [])));
  return liveRecords(events).flatMap(({ call }) => (call === from || started.has(call) ? [call] : []));
}
