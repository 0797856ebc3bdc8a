package dev.oidproxy.codec.internal;

import dev.oidproxy.codec.Bson;
import dev.oidproxy.codec.Document;
import dev.oidproxy.codec.Field;
import dev.oidproxy.objectid.Oid;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads a query filter for what it says about {@code _id}. What it does not understand never narrows the range. */
final class FilterParser {
    /** Servers refuse filters that nest about this deep. */
    private static final int MAX_DEPTH = 100;

    private final Document command;

    /** The command's {@code let} gives the variables of {@code $expr}. */
    FilterParser(Document command) {
        this.command = command;
    }

    IdCondition parse(Document filter) {
        return filter(filter, 1);
    }

    private IdCondition filter(Document filter, int depth) {
        if (depth > MAX_DEPTH) {
            return IdCondition.UNKNOWN;
        }
        IdCondition all = null;
        Field field = filter.fields();
        while (field.next()) {
            IdCondition one = condition(field, depth + 1);
            all = all == null ? one : all.and(one);
        }
        return all == null ? IdCondition.NONE : all;
    }

    private IdCondition condition(Field field, int depth) {
        if (field.is("_id")) {
            return hasOperators(field) ? operators(field.document(), depth) : IdCondition.given(field.oid());
        }
        if (field.is("$and")) {
            return join(field, part -> filter(part.document(), depth), IdCondition::and);
        }
        if (field.is("$or") || field.is("$nor")) {
            IdCondition any = join(field, part -> filter(part.document(), depth), IdCondition::or);
            return field.is("$or") ? any : any.not();
        }
        if (field.is("$expr")) {
            return expression(field, depth);
        }
        return field.is("$comment") ? IdCondition.NONE : IdCondition.UNKNOWN;
    }

    private static boolean hasOperators(Field value) {
        return value.type() == Bson.DOCUMENT && value.document().first().name().startsWith("$");
    }

    private IdCondition operators(Document operators, int depth) {
        IdCondition all = depth > MAX_DEPTH ? IdCondition.UNKNOWN : IdCondition.NONE;
        Field operator = operators.fields();
        while (depth <= MAX_DEPTH && operator.next()) {
            all = all.and(operator(operator, depth));
        }
        return all;
    }

    private IdCondition operator(Field operator, int depth) {
        Oid id = operator.oid();
        return switch (operator.name()) {
            case "$gt", "$gte", "$lt", "$lte" -> {
                if (id != null) {
                    yield IdCondition.compared(operator.name(), id);
                }
                // A comparison matches only its own type, unless that is one of these two.
                boolean everyType = operator.type() == Bson.MIN_KEY || operator.type() == Bson.MAX_KEY;
                yield everyType ? IdCondition.NONE : IdCondition.NO_OBJECT_ID;
            }
            case "$eq", "$in" -> IdCondition.given(id);
            case "$not" -> operators(operator.document(), depth + 1).not();
            case "$exists" -> operator.flag(false) ? IdCondition.NONE : IdCondition.UNKNOWN;
            case "$type" ->
                operator.text("").equals("objectId") || operator.number(0) == Bson.OBJECT_ID
                        ? IdCondition.NONE
                        : IdCondition.UNKNOWN;
            default -> IdCondition.UNKNOWN;
        };
    }

    private IdCondition expression(Field value, int depth) {
        Field operator = value.document().first();
        if (depth > MAX_DEPTH || value.type() != Bson.DOCUMENT) {
            return IdCondition.UNKNOWN;
        }
        return switch (operator.name()) {
            case "$and" -> join(operator, part -> expression(part, depth + 1), IdCondition::and);
            case "$or" -> join(operator, part -> expression(part, depth + 1), IdCondition::or);
            case "$not" -> expression(argument(operator), depth + 1).not();
            case "$eq", "$in", "$gt", "$gte", "$lt", "$lte" -> comparison(operator.name(), operator.document());
            default -> IdCondition.UNKNOWN;
        };
    }

    private IdCondition comparison(String operator, Document operands) {
        Field left = operands.get("0");
        Field right = operands.get("1");
        IdCondition asWritten = compare(left, operator, constant(right));
        if (asWritten != null) {
            return asWritten;
        }
        String mirrored = operator.startsWith("$g") ? operator.replace('g', 'l') : operator.replace('l', 'g');
        IdCondition other = operator.equals("$in") ? null : compare(right, mirrored, constant(left));
        return other == null ? IdCondition.UNKNOWN : other;
    }

    /** Null unless the subject is the id, its hex or its time, and the constant is of that kind. */
    private static @Nullable IdCondition compare(Field subject, String operator, Field constant) {
        Field conversion = subject.document().first();
        boolean plain = isId(subject);
        if (!plain && !isId(argument(conversion))) {
            return null;
        }
        if (operator.equals("$in")) {
            return plain && constant.type() == Bson.ARRAY ? IdCondition.given(null) : null;
        }
        if (conversion.is("$toDate") && constant.type() == Bson.DATE && !operator.equals("$eq")) {
            return comparedByTime(operator, constant.number(0));
        }
        Oid id = plain ? objectId(constant) : conversion.is("$toString") ? hex(constant) : null;
        if (id == null) {
            return null;
        }
        return operator.equals("$eq") ? IdCondition.given(id) : IdCondition.compared(operator, id);
    }

    /** An id's time is a whole second, so each comparison divides the ids at the start of one. */
    private static @Nullable IdCondition comparedByTime(String operator, long millis) {
        boolean atOrAfter = operator.equals("$gte") || operator.equals("$lt");
        long second = Math.floorDiv(atOrAfter ? millis - 1 : millis, 1000) + 1;
        return second < 0 || second > Oid.MAX_SECONDS
                ? null
                : IdCondition.compared(operator.startsWith("$g") ? "$gte" : "$lt", Oid.firstOf(second));
    }

    private static boolean isId(Field operand) {
        return "$_id".equals(operand.text());
    }

    private Field constant(Field operand) {
        String text = operand.text("");
        Field value = text.startsWith("$$") ? command.get("let").document().get(text.substring(2)) : operand;
        Field literal = value.document().first();
        return literal.is("$literal") ? literal : value;
    }

    private static @Nullable Oid objectId(Field constant) {
        Field conversion = constant.document().first();
        return conversion.is("$toObjectId") ? hex(argument(conversion)) : constant.oid();
    }

    private static @Nullable Oid hex(Field constant) {
        String text = constant.text("");
        return Oid.isHex(text) ? Oid.parse(text) : null;
    }

    /** An operator with one argument takes it bare or in an array. */
    private static Field argument(Field operator) {
        return operator.type() == Bson.ARRAY ? operator.document().first() : operator;
    }

    private static IdCondition join(Field list, Function<Field, IdCondition> read, BinaryOperator<IdCondition> join) {
        IdCondition all = null;
        Field part = list.document().fields();
        while (list.type() == Bson.ARRAY && part.next()) {
            IdCondition one = read.apply(part);
            all = all == null ? one : join.apply(all, one);
        }
        return all == null ? IdCondition.UNKNOWN : all;
    }
}
