import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.FutureTask;

public class Everyday {
    public static void main(String[] args) throws Exception {
        FutureTask<String> work = new FutureTask<>(() -> {
            Path note = Files.createTempFile("note", null);
            Files.write(note, Files.readAllBytes(Path.of("/dev/stdin")));
            return Files.readString(note);
        });
        new Thread(work).start();
        System.out.print(work.get());
    }
}
