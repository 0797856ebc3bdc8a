package dev.oidproxy.proxy;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;

/** A proxy's admin endpoint, as a monitoring system sees it. */
record Admin(int port) {
    private static final HttpClient HTTP = HttpClient.newHttpClient();

    static Admin of(TestProxy proxy) {
        return new Admin(proxy.server().adminPort());
    }

    HttpResponse<String> get(String path) {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .build();
        return HTTP.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join();
    }

    /** The series is written as Prometheus gets it, less the prefix. */
    double metric(String series) {
        String start = "oidproxy_" + series + " ";
        return get("/metrics")
                .body()
                .lines()
                .filter(line -> line.startsWith(start))
                .mapToDouble(line -> Double.parseDouble(line.substring(start.length())))
                .findFirst()
                .orElseThrow(() -> new AssertionError("there is no series " + start));
    }

    double documents(String origin, String outcome) {
        return metric("documents_total{origin=\"" + origin + "\",outcome=\"" + outcome + "\"}");
    }
}
