package dev.oidproxy.config.internal;

import dev.oidproxy.config.SettingsException;
import java.io.IOException;
import java.net.Socket;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;

/** The standard TLS options of a connection string that the Java driver leaves to the JVM's key stores. */
public final class UriTls {
    private static final Pattern OPTION = Pattern.compile(
            "(?<=[?&])(tlsCAFile|tlsCertificateKeyFile|tlsCertificateKeyFilePassword|tlsAllowInvalidCertificates"
                    + "|tlsInsecure)=([^&]*)&?",
            Pattern.CASE_INSENSITIVE);

    private final Map<String, String> options = new HashMap<>();
    private final String rest;

    public UriTls(String uri) {
        rest = OPTION.matcher(uri).replaceAll(option -> {
            String value = URLDecoder.decode(option.group(2).replace("+", "%2B"), StandardCharsets.UTF_8);
            options.put(option.group(1).toLowerCase(Locale.ROOT), value);
            return "";
        });
    }

    /** The connection string without these options. */
    public String rest() {
        return rest;
    }

    /** @param stated what the rest of the string says; without that, any of these options turns TLS on */
    public boolean isOn(@Nullable Boolean stated) {
        return stated == null ? !options.isEmpty() : stated;
    }

    public boolean trustsAnyServer() {
        return Boolean.parseBoolean(options.get("tlsinsecure"))
                || Boolean.parseBoolean(options.get("tlsallowinvalidcertificates"));
    }

    public boolean showsCertificate() {
        return options.containsKey("tlscertificatekeyfile");
    }

    /** @throws IllegalArgumentException if a PEM file cannot be used */
    public SSLContext context() {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(identity(), trust(), null);
            return context;
        } catch (SettingsException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        } catch (GeneralSecurityException | IOException e) {
            throw new IllegalArgumentException("the TLS options cannot be used: " + e.getMessage(), e);
        }
    }

    private KeyManager @Nullable [] identity() throws GeneralSecurityException, IOException {
        String file = options.get("tlscertificatekeyfile");
        if (file == null) {
            return null;
        }
        Pem pem = new Pem("tlsCertificateKeyFile", Path.of(file));
        KeyStore store = emptyStore();
        store.setKeyEntry(
                "client",
                pem.key(options.get("tlscertificatekeyfilepassword")),
                new char[0],
                pem.certificates().toArray(X509Certificate[]::new));
        KeyManagerFactory factory = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        factory.init(store, new char[0]);
        return factory.getKeyManagers();
    }

    private TrustManager @Nullable [] trust() throws GeneralSecurityException, IOException {
        if (trustsAnyServer()) {
            return new TrustManager[] {new AnyServer()};
        }
        String file = options.get("tlscafile");
        if (file == null) {
            return null;
        }
        KeyStore store = emptyStore();
        for (X509Certificate authority : new Pem("tlsCAFile", Path.of(file)).certificates()) {
            store.setCertificateEntry("authority " + store.size(), authority);
        }
        TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        factory.init(store);
        return factory.getTrustManagers();
    }

    private static KeyStore emptyStore() throws GeneralSecurityException, IOException {
        KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
        store.load(null, null);
        return store;
    }

    /** What {@code tlsInsecure} asks for. */
    private static final class AnyServer extends X509ExtendedTrustManager {
        @Override
        public void checkServerTrusted(X509Certificate[] chain, String authType) {}

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String authType, Socket socket) {}

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String authType, SSLEngine engine) {}

        @Override
        public void checkClientTrusted(X509Certificate[] chain, String authType) {}

        @Override
        public void checkClientTrusted(X509Certificate[] chain, String authType, Socket socket) {}

        @Override
        public void checkClientTrusted(X509Certificate[] chain, String authType, SSLEngine engine) {}

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[0];
        }
    }
}
