FROM maven:3.9-eclipse-temurin-17 AS build
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/root/.m2 mvn -B -q -Dmaven.test.skip -pl cli -am package

FROM eclipse-temurin:17-jre
COPY --from=build /src/oidproxy /src/cli/target/oidproxy.jar /opt/oidproxy/
# The first run saves the class archive, which the unprivileged user could not.
RUN ln -s /opt/oidproxy/oidproxy /usr/local/bin/oidproxy \
    && oidproxy --version \
    && useradd --uid 10001 --no-create-home oidproxy \
    && install -d -o oidproxy -m 700 /var/lib/oidproxy
USER 10001
WORKDIR /var/lib/oidproxy
VOLUME /var/lib/oidproxy
ENV OIDPROXY_LISTEN=0.0.0.0:27117 OIDPROXY_AUDIT_DIR=/var/lib/oidproxy
EXPOSE 27117
ENTRYPOINT ["oidproxy"]
CMD ["serve"]
