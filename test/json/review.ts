import { z } from "zod";

export const Review = z.object({
  verdict: z.enum(["APPROVE", "REQUEST_CHANGES", "REJECT"]),
  findings: z.array(
    z.object({
      id: z.string(),
      severity: z.enum(["blocker", "major", "minor", "nit"]),
      file: z.string(),
      line: z.number().int(),
      summary: z.string(),
    }),
  ),
});
