package dev.oidproxy.bench.faults;

import dev.oidproxy.audit.Text;

/** The ways in which clients write. Each has a writer and a collection of its own. */
enum WriterKind {
    /** Single inserts with the driver's ids, never retried. */
    DRIVER_IDS("retryWrites=false", 1),
    /** Single inserts without ids, never retried. */
    NO_IDS("retryWrites=false", 1),
    /** Some documents have ids, and now and then the server refuses one in the middle. */
    BATCHES("retryWrites=true", 150),
    /** Without ids, and retried for as long as it takes. */
    RETRIES("retryWrites=true&timeoutMS=120000", 5),
    /** Two statements, then a commit or, now and then, an abort. */
    TRANSACTIONS("retryWrites=true", 4),
    /** The server makes the id. */
    UPSERTS("retryWrites=true", 1),
    BULK_WRITES("retryWrites=true", 5),
    SNAPPY("compressors=snappy", 10),
    ZLIB("compressors=zlib", 10),
    ZSTD("compressors=zstd", 10);

    /** Of the connection string. */
    final String options;

    final int mostDocuments;

    WriterKind(String options, int mostDocuments) {
        this.options = options;
        this.mostDocuments = mostDocuments;
    }

    String collection() {
        return Text.label(this);
    }
}
