import { expect, it } from 'vitest';
import { bindingLimit, needsOf } from './binding-limit.ts';

const LIMITS = { ingress_mbps: 25, egress_mbps: 75, partitions: 250 };

it.each([
  [
    { ingress_mbps: 50, egress_mbps: 75, partitions: 2000 },
    { dimension: 'partitions', need: 8 },
  ],
  [
    { ingress_mbps: 50, egress_mbps: 120 },
    { dimension: 'ingress_mbps', need: 2 },
  ],
  [
    { ingress_mbps: 25, egress_mbps: 75 },
    { dimension: 'ingress_mbps', need: 1 },
  ],
  [
    { connections: 1e9, partitions: 25 },
    { dimension: 'partitions', need: 0.1 },
  ],
  [{ ingress_mbps: 0 }, undefined],
])('finds the limit that binds a load of %j', (loads, binding) => {
  expect(bindingLimit(needsOf(loads, LIMITS))).toEqual(binding);
});
