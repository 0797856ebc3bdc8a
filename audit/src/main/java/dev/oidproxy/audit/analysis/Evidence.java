package dev.oidproxy.audit.analysis;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a finding says of its subject.
 *
 * @param advice null if that of its kind will do
 */
record Evidence(
        String text, Map<String, Object> details, @Nullable String advice) {
    Evidence(String text, Map<String, Object> details) {
        this(text, details, null);
    }
}
