package dev.oidproxy.audit;

/** The BSON type of an {@code _id}: all that the log keeps of one that is not an ObjectId. */
public enum IdType {
    /** The document has no {@code _id}, or the reply hides it. */
    MISSING(0, "missing"),
    DOUBLE(1, "double"),
    STRING(2, "string"),
    /** A string of 24 hex digits: most likely an ObjectId that lost its type on the way. */
    HEX_STRING(2, "hexString"),
    OBJECT(3, "object"),
    ARRAY(4, "array"),
    BINARY(5, "binData"),
    UNDEFINED(6, "undefined"),
    OBJECT_ID(7, "objectId"),
    BOOLEAN(8, "bool"),
    DATE(9, "date"),
    NULL(10, "null"),
    REGEX(11, "regex"),
    DB_POINTER(12, "dbPointer"),
    JAVASCRIPT(13, "javascript"),
    SYMBOL(14, "symbol"),
    JAVASCRIPT_WITH_SCOPE(15, "javascriptWithScope"),
    INT(16, "int"),
    TIMESTAMP(17, "timestamp"),
    LONG(18, "long"),
    DECIMAL(19, "decimal"),
    MAX_KEY(127, "maxKey"),
    MIN_KEY(-1, "minKey");

    private static final IdType[] ALL = values();

    private final int bsonType;
    private final String label;

    IdType(int bsonType, String label) {
        this.bsonType = bsonType;
        this.label = label;
    }

    public static IdType ofBson(byte bsonType) {
        for (IdType type : ALL) {
            if (type.bsonType == bsonType) {
                return type;
            }
        }
        throw new IllegalArgumentException("no BSON type has the number " + bsonType);
    }

    /** The name in the log: the one that MongoDB's {@code $type} uses, apart from {@code hexString}. */
    public String label() {
        return label;
    }
}
