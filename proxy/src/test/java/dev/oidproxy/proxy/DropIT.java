package dev.oidproxy.proxy;

import static dev.oidproxy.lab.wire.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.oidproxy.audit.Event;
import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class DropIT extends ProxyFixture {
    @Test
    void dropsAndRenamesAreLoggedOnlyIfTheServerCarriedThemOut() throws IOException {
        RawConnection connection = start();
        connection.run(insert("{}"));
        String moved = database + ".moved";
        connection.require("admin", json("{renameCollection: '%s', to: '%s'}", namespace, moved));
        connection.run("admin", json("{renameCollection: '%s', to: '%s.never'}", namespace, database));
        connection.require(database, json("{drop: 'moved'}"));
        connection.require(database, json("{dropDatabase: 1}"));
        proxy.close();

        assertThat(proxy.events(Event.Drop.class))
                .extracting(Event.Drop::ns, Event.Drop::renamedTo)
                .containsExactly(tuple(namespace, moved), tuple(moved, null), tuple(database, null));
    }

    @Test
    void aLimitedLogHasThoseThatMayTouchItsNamespaces() throws IOException {
        RawConnection connection = start("audit-ns", database + ".kept");
        connection.run(insert("{}"));
        connection.require(database, json("{create: 'other'}"));
        connection.require(database, json("{drop: 'other'}"));
        connection.require("admin", json("{renameCollection: '%s', to: '%s.kept'}", namespace, database));
        connection.require(database, json("{dropDatabase: 1}"));
        proxy.close();

        assertThat(proxy.events(Event.Drop.class)).extracting(Event.Drop::ns).containsExactly(namespace, database);
    }
}
