/** Holds 150 MB, or 2 GB if huge, in one array or in small pieces. Or recurses deeply. */
public class Hungry {
    static Object garbage;

    static int descend(int depth) {
        return depth == 0 ? 0 : descend(depth - 1) + 1;
    }

    public static void main(String[] args) {
        String word = new java.util.Scanner(System.in).next();
        int size = word.startsWith("huge") ? 2_000_000_000 : 150_000_000;
        if (word.equals("recurse")) {
            descend(1_000_000);
        } else if (word.endsWith("array")) {
            java.util.Arrays.fill(new int[size / 4], 1);
        } else {
            byte[][] kept = new byte[size / 1000][];
            for (int i = 0; i < kept.length; i++) {
                kept[i] = new byte[1000];
                garbage = new byte[3000];
            }
        }
        System.out.println("ok");
    }
}
