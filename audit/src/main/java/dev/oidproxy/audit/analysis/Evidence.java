package dev.oidproxy.audit.analysis;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a finding says of its subject.
 *
 * @param headline what happened, with names and numbers and without a full stop
 * @param details {@code ns}, {@code generator} and {@code reader} among them name what the finding is about
 * @param advice null if that of its kind will do
 */
record Evidence(
        String headline,
        String text,
        Map<String, Object> details,
        @Nullable String advice) {
    Evidence(String headline, String text, Map<String, Object> details) {
        this(headline, text, details, null);
    }
}
