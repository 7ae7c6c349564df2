export const MB = 1024 ** 2;
export const GB = 1024 ** 3;
export const DAY_MS = 86_400_000;

export function formatBytes(bytes: number): string {
  if (bytes >= GB) return `${(bytes / GB).toFixed(1)} GB`;
  if (bytes >= MB) return `${Math.round(bytes / MB)} MB`;
  return bytes >= 1024 ? `${Math.round(bytes / 1024)} KB` : `${bytes} bytes`;
}

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

export function formatDuration(ms: number): string {
  if (ms >= 730 * DAY_MS) return counted(Math.round(ms / (365 * DAY_MS)), "year");
  if (ms >= 2 * DAY_MS) return counted(Math.round(ms / DAY_MS), "day");
  if (ms >= 7_200_000) return counted(Math.round(ms / 3_600_000), "hour");
  return ms >= 120_000 ? counted(Math.round(ms / 60_000), "minute") : counted(Math.round(ms / 1000), "second");
}

export const formatDate = (time: number): string => new Date(time).toISOString().slice(0, 10);
