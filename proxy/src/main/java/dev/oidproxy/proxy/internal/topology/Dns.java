package dev.oidproxy.proxy.internal.topology;

import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Properties;
import javax.naming.Context;
import javax.naming.NameNotFoundException;
import javax.naming.NamingException;
import javax.naming.directory.Attribute;
import javax.naming.directory.DirContext;
import javax.naming.directory.InitialDirContext;

/** The SRV and TXT records behind a {@code mongodb+srv} connection string. */
public interface Dns {
    Dns SYSTEM = at("dns:");

    /** Each record as in a zone file, or none if the name is unknown. It blocks. */
    List<String> records(String name, String type) throws IOException;

    /** The name server at a URL such as {@code dns://127.0.0.1:53}. */
    static Dns at(String url) {
        Properties settings = new Properties();
        settings.setProperty(Context.INITIAL_CONTEXT_FACTORY, "com.sun.jndi.dns.DnsContextFactory");
        settings.setProperty(Context.PROVIDER_URL, url);
        return (name, type) -> {
            try {
                return ask(new InitialDirContext(settings), name, type);
            } catch (NameNotFoundException e) {
                return List.of();
            } catch (NamingException e) {
                throw new IOException(e.getExplanation(), e);
            }
        };
    }

    @SuppressWarnings("BanJNDI") // The DNS provider returns only text; it loads no objects.
    private static List<String> ask(DirContext server, String name, String type) throws NamingException {
        try {
            Attribute found = server.getAttributes(name, new String[] {type}).get(type);
            return found == null
                    ? List.of()
                    : Collections.list(found.getAll()).stream()
                            .map(String::valueOf)
                            .toList();
        } finally {
            server.close();
        }
    }
}
