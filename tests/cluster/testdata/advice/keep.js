// Keeps some 200 MiB alive on the heap.
const end = Date.now() + 12_000;
const kept = Array.from({ length: 200 }, (_, i) => new Array(131_072).fill(i + 0.5));
while (Date.now() < end) {
  for (const block of kept) block[0]++;
}
