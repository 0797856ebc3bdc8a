package dev.oidproxy.codec.internal;

import dev.oidproxy.codec.Bson;
import dev.oidproxy.codec.Field;

/** The stages of a pipeline, by what they do to the documents' ids. */
enum Stage {
    MATCH,
    SORT,
    SKIP,
    LIMIT,
    /** Passes on each document with its id. */
    KEEPS,
    /** Leaves ids alone, but may drop a document. */
    DROPS,
    /** Passes on each document, perhaps under another id. */
    REPLACES_ID,
    /** Reads something other than the collection's documents. */
    SOURCE,
    /** Gives totals or a sample, never the documents one after another. */
    SUMMARISES,
    WRITES,
    /** What comes out may have other ids. */
    RESHAPES;

    /** Takes the stage's one field. */
    static Stage of(Field stage) {
        return switch (stage.name()) {
            case "$match" -> stage.type() == Bson.DOCUMENT ? MATCH : RESHAPES;
            case "$sort" -> SORT;
            case "$skip" -> SKIP;
            case "$limit" -> LIMIT;
            case "$project" -> setsId(stage, true) ? REPLACES_ID : KEEPS;
            case "$addFields", "$set" -> setsId(stage, false) ? REPLACES_ID : KEEPS;
            case "$unset" -> unsetsId(stage) ? REPLACES_ID : KEEPS;
            case "$lookup", "$graphLookup" -> inId(stage.document().get("as").text("")) ? REPLACES_ID : KEEPS;
            case "$unwind" -> inId(stage.document().get("includeArrayIndex").text("")) ? RESHAPES : DROPS;
            case "$replaceRoot", "$replaceWith" -> REPLACES_ID;
            case "$redact" -> DROPS;
            case "$changeStream", "$collStats", "$indexStats", "$planCacheStats", "$listSearchIndexes" -> SOURCE;
            case "$group", "$count", "$sortByCount", "$sample" -> SUMMARISES;
            case "$out", "$merge" -> WRITES;
            default -> RESHAPES;
        };
    }

    /** Whether the stages up to and including this one only choose and order documents, ahead of any paging. */
    boolean selects() {
        return this == MATCH || this == SORT || this == KEEPS || this == DROPS;
    }

    private static boolean setsId(Field stage, boolean projection) {
        Field field = stage.document().fields();
        while (field.next()) {
            boolean included = (projection && field.flag(false)) || "$_id".equals(field.text());
            if (inId(field.name()) && !(field.is("_id") && included)) {
                return true;
            }
        }
        return false;
    }

    private static boolean unsetsId(Field stage) {
        boolean unsets = inId(stage.text(""));
        Field path = stage.document().fields();
        while (path.next()) {
            unsets |= inId(path.text(""));
        }
        return unsets;
    }

    private static boolean inId(String path) {
        return path.equals("_id") || path.startsWith("_id.");
    }
}
