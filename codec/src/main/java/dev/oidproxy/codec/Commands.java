package dev.oidproxy.codec;

/** What commands have in common. */
public final class Commands {
    private Commands() {}

    /** For a command whose first field names a collection. */
    public static String namespace(Document command) {
        return namespace(command, command.first());
    }

    public static String namespace(Document command, Field collection) {
        return Namespaces.of(command.get("$db"), collection);
    }

    public static boolean isHello(String name) {
        return name.equals("hello") || name.equals("isMaster") || name.equals("ismaster");
    }

    /** An error reply, shaped as a server's. */
    public static Document error(int code, String codeName, String text) {
        return new DocumentBuilder()
                .put("ok", 0)
                .put("errmsg", text)
                .put("code", code)
                .put("codeName", codeName)
                .build();
    }
}
