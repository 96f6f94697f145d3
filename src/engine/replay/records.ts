import type { CallRecord, EventBody } from "../events.js";

/**
 * The records that count, in journal order. Redoing a call voids its record and those of all calls that started
 * after it had ended. A call that ran beside it cannot depend on it, and stays.
 */
export function liveRecords(events: readonly EventBody[]): CallRecord[] {
  const startedAt = new Map<string, number>();
  let live: { record: CallRecord; started: number; ended: number }[] = [];
  for (const [index, event] of events.entries()) {
    if (event.type === "call-started") startedAt.set(event.call, index);
    else if (event.type === "call-finished" || event.type === "call-failed") {
      live.push({ record: event, started: startedAt.get(event.call) ?? index, ended: index });
    } else if (event.type === "rewound") {
      const redone = live.find(({ record }) => record.call === event.from);
      if (redone) live = live.filter((entry) => entry !== redone && entry.started < redone.ended);
    }
  }
  return live.map(({ record }) => record);
}
