package dev.oidproxy.codec.internal;

import dev.oidproxy.codec.Bson;
import dev.oidproxy.codec.Commands;
import dev.oidproxy.codec.Document;
import dev.oidproxy.codec.Field;
import dev.oidproxy.codec.internal.IdRead.Isolation;
import dev.oidproxy.codec.internal.IdRead.Order;
import dev.oidproxy.objectid.Oid;

/** Works out the {@link Read} of one command. */
final class ReadParser {
    private final Document command;
    private IdCondition condition = IdCondition.NONE;
    private Order order = Order.UNSORTED;
    private long skip;
    private long limit;
    private Order hinted = Order.UNSORTED;
    private boolean tailable;
    private boolean writes;
    private boolean totals;
    private boolean reshapesAll;

    ReadParser(Document command) {
        this.command = command;
    }

    Read parse() {
        Field field = command.first();
        boolean find = !field.is("aggregate");
        while (field.next()) {
            if (!(find ? readFindOption(field) : readAggregateOption(field)) || condition.given()) {
                return Read.Other.HARMLESS;
            }
        }
        if (order == Order.UNSORTED) {
            order = hinted;
        }
        if (condition.range().hasEnd() || tailable || (order == Order.ASCENDING && !reshapesAll)) {
            return idRead();
        }
        // One document is a look-up, unless a sort and a condition make it the next of many.
        boolean lookUp = limit == 1 && !(order == Order.OTHER && condition.filtered());
        return lookUp || totals ? Read.Other.HARMLESS : Read.Other.NOT_BY_ID;
    }

    /** Returns false if the server will return no documents of the collection. */
    private boolean readFindOption(Field option) {
        if (option.is("filter") || option.is("query")) {
            narrow(new FilterParser(command).parse(option.document()));
            return option.type() == Bson.DOCUMENT;
        } else if (option.is("sort")) {
            order = orderOf(option);
        } else if (option.is("limit")) {
            limit = count(option);
        } else if (option.is("skip")) {
            skip = count(option);
        } else if (option.is("hint")) {
            readHint(option);
        } else if (option.is("min") || option.is("max")) {
            readIndexBound(option);
        } else if (option.is("tailable")) {
            tailable = option.flag(false);
        }
        return true;
    }

    private boolean readAggregateOption(Field option) {
        if (option.is("pipeline")) {
            return option.type() == Bson.ARRAY && readPipeline(option.document());
        }
        if (option.is("hint")) {
            readHint(option);
        }
        return !(option.is("explain") && option.flag(false));
    }

    private boolean readPipeline(Document pipeline) {
        Field element = pipeline.first();
        for (; element.exists() && stageAt(element).selects(); element.next()) {
            Field stage = element.document().first();
            switch (Stage.of(stage)) {
                case MATCH -> narrow(new FilterParser(command).parse(stage.document()));
                case SORT -> order = orderOf(stage);
                case DROPS -> narrow(IdCondition.UNKNOWN);
                default -> {}
            }
        }
        if (stageAt(element) == Stage.SOURCE) {
            return false;
        }
        readPaging(element);
        totals = stageAt(element) == Stage.SUMMARISES;
        // Paging may go on inside $facet. Any other new shape, with no limit before it, is one result of all there is.
        reshapesAll =
                element.exists() && limit == 0 && !element.document().first().is("$facet");
        for (; element.exists(); element.next()) {
            Stage stage = stageAt(element);
            writes |= stage == Stage.WRITES;
            if (stage != Stage.KEEPS && stage != Stage.REPLACES_ID && stage != Stage.SORT) {
                narrow(IdCondition.UNKNOWN);
            }
        }
        return true;
    }

    /** Moves past the stages that take a page of what was selected. */
    private void readPaging(Field element) {
        for (; element.exists(); element.next()) {
            Stage stage = stageAt(element);
            long count = count(element.document().first());
            if (stage == Stage.LIMIT) {
                limit = limit == 0 ? count : Math.min(limit, count);
            } else if (stage == Stage.SKIP) {
                skip += count;
                limit = limit == 0 ? 0 : Math.max(1, limit - count);
            } else if (stage != Stage.KEEPS && stage != Stage.REPLACES_ID) {
                return;
            }
        }
    }

    private static Stage stageAt(Field element) {
        return Stage.of(element.document().first());
    }

    private static long count(Field number) {
        return Math.max(0, Math.min(number.number(0), Integer.MAX_VALUE));
    }

    private static Order orderOf(Field sort) {
        Field key = sort.document().first();
        if (!key.exists() || (key.is("$natural") && key.number(0) > 0)) {
            return Order.UNSORTED;
        }
        long direction = key.is("_id") ? key.number(0) : 0;
        return direction == 0 ? Order.OTHER : direction > 0 ? Order.ASCENDING : Order.DESCENDING;
    }

    private void readHint(Field hint) {
        String index = hint.text();
        hinted = index == null ? orderOf(hint) : index.equals("_id_") ? Order.ASCENDING : Order.OTHER;
    }

    private void readIndexBound(Field option) {
        Field key = option.document().first();
        Oid id = key.is("_id") ? key.oid() : null;
        if (key.exists()) {
            // With further keys in the index, the documents at that very id may be on either side.
            boolean compound = key.next();
            narrow(
                    id == null
                            ? IdCondition.UNKNOWN
                            : IdCondition.compared(option.is("min") ? "$gte" : compound ? "$lte" : "$lt", id));
            narrow(compound ? IdCondition.UNKNOWN : IdCondition.NONE);
        }
    }

    private void narrow(IdCondition further) {
        condition = condition.equals(IdCondition.NONE) ? further : condition.and(further);
    }

    private IdRead idRead() {
        Document concern = command.get("readConcern").document();
        Isolation isolation = command.get("autocommit").exists()
                ? Isolation.TRANSACTION
                : switch (concern.get("level").text("")) {
                    case "majority" -> Isolation.MAJORITY;
                    case "snapshot" -> Isolation.SNAPSHOT;
                    default -> Isolation.LOCAL;
                };
        return new IdRead(
                Commands.namespace(command),
                condition.range(),
                order,
                skip,
                limit,
                condition.filtered(),
                tailable,
                writes,
                isolation,
                concern.get("atClusterTime").timestampSeconds(0));
    }
}
