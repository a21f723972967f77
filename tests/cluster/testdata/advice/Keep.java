/** Keeps 220 MiB alive, which fits in a quarter of the first run's memory. */
public class Keep {
    public static void main(String[] args) {
        long end = System.nanoTime() + 12_000_000_000L;
        byte[][] kept = new byte[220 * 16][];
        for (int i = 0; i < kept.length; i++) {
            kept[i] = new byte[64 << 10];
        }
        long sum = 0;
        while (System.nanoTime() < end) {
            for (byte[] block : kept) {
                sum += block[0]++;
            }
        }
        System.out.println(sum);
    }
}
