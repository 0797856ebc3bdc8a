package dev.oidproxy.sources.internal;

import com.mongodb.MongoCommandException;
import com.mongodb.MongoConfigurationException;
import com.mongodb.MongoCredential;
import com.mongodb.MongoException;
import com.mongodb.MongoIncompatibleDriverException;
import com.mongodb.MongoNodeIsRecoveringException;
import com.mongodb.MongoNotPrimaryException;
import com.mongodb.MongoSecurityException;
import com.mongodb.MongoSocketException;
import com.mongodb.MongoTimeoutException;
import org.jspecify.annotations.Nullable;

/** The driver's exceptions as a cause and a way out. */
public final class DriverFailures {
    private static final int UNAUTHORIZED = 13;

    /** Atlas refuses with this where its shared tiers forbid a command. */
    private static final int ATLAS_ERROR = 8000;

    private DriverFailures() {}

    public static boolean isRefusal(MongoException failure) {
        return failure.getCode() == UNAUTHORIZED || failure.getCode() == ATLAS_ERROR;
    }

    static String explain(MongoException failure, @Nullable MongoCredential login) {
        if (failure instanceof MongoSecurityException && login != null) {
            return "the login of " + user(login) + " on database " + login.getSource()
                    + " was refused; check the password, and set authSource to the database that holds the user";
        } else if (isRefusal(failure)) {
            return login == null
                    ? "it requires a login; put a user and a password into the connection string"
                    : user(login)
                            + " may not read that; grant the role read on the database, or choose another with --ns";
        } else if (failure instanceof MongoIncompatibleDriverException) {
            return "this version of MongoDB cannot be read; 4.2 or later is needed. Use mongodump and --ids";
        } else if (failure instanceof MongoTimeoutException || failure instanceof MongoConfigurationException) {
            return unreachable(String.valueOf(failure.getMessage()));
        } else if (failure instanceof MongoSocketException
                || failure instanceof MongoNodeIsRecoveringException
                || failure instanceof MongoNotPrimaryException) {
            return "the server went away, and no other took over in time; try again when it is back";
        } else if (failure instanceof MongoCommandException refusal) {
            return "the server answered with error " + refusal.getErrorCode() + " ("
                    + Passwords.hide(refusal.getErrorMessage()) + ")";
        }
        return "reading failed (" + failure.getClass().getSimpleName() + "); try again, and check the server's log";
    }

    private static String user(MongoCredential login) {
        return login.getUserName() == null ? "the certificate's user" : "user " + login.getUserName();
    }

    /** The driver gives what its monitors met only as text. */
    private static String unreachable(String state) {
        if (state.contains("SSLHandshakeException")) {
            return "the TLS handshake failed; check that the server uses TLS, that tlsCAFile names its authority, and"
                    + " that its certificate has this host name";
        } else if (state.contains("state=CONNECTED")) {
            return "no member that answers suits the read preference; if there is no primary, add"
                    + " readPreference=secondaryPreferred or directConnection=true";
        } else if (state.contains("UnknownHostException") || state.contains("SRV")) {
            return "a host name is not known; check it or, if the members' own names do not work from here, add"
                    + " directConnection=true";
        } else if (state.contains("MongoSocketReadException")) {
            return "the server closed the connection; if it requires TLS, add tls=true and any client certificate";
        } else if (state.contains("servers=[]")) {
            return "no host is a member of that replica set; check the option replicaSet";
        }
        return "no server answers; check the host and the port, and that MongoDB is running";
    }
}
