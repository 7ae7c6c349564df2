import type { Machine } from "@funfa/plan/machine";

export function describeMachine({ device, os, gpus, cpu, memory }: Machine): string[] {
  const gpuLine = ({ name, driver, driverVersion }: Machine["gpus"][number]): string =>
    `Graphics: ${name} (${[driver ?? "no driver", driverVersion].filter(Boolean).join(" ")})`;
  return [
    `Computer: ${device.name}`,
    `System: ${os.name}${os.kernel ? `, Linux ${os.kernel}` : ""}`,
    `Processor: ${cpu.name}${cpu.threads ? `, ${cpu.threads} threads` : ""}`,
    ...(memory.totalMb ? [`Memory: ${Math.round(memory.totalMb / 1024)} GB`] : []),
    ...(gpus.length > 0 ? gpus.map(gpuLine) : ["Graphics: no card found"]),
  ];
}
