package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.log.Settled;
import dev.oidproxy.objectid.Oid;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs each counter wrap that the live analysis sees, and passes everything on. */
record WrapLogger(Observer next) implements Observer {
    private static final Logger LOG = LoggerFactory.getLogger(LiveAnalysis.class);

    @Override
    public void wrapped(String generator, Oid after, long time, boolean inverted) {
        String effect = inverted ? ", which inverts _id order within that second" : "";
        LOG.info("counter wrap: generator {} began again at {}{}", generator, after, effect);
        next.wrapped(generator, after, time, inverted);
    }

    @Override
    public void arrived(String ns, String generator, Oid first, int count, long time, boolean late) {
        next.arrived(ns, generator, first, count, time, late);
    }

    @Override
    public void setAside(String ns, String generator, Oid first, int count, long time) {
        next.setAside(ns, generator, first, count, time);
    }

    @Override
    public void suspected(String generator) {
        next.suspected(generator);
    }

    @Override
    public void written(Settled write) {
        next.written(write);
    }

    @Override
    public void happened(Entry entry) {
        next.happened(entry);
    }

    @Override
    public void missed(Miss miss) {
        next.missed(miss);
    }
}
