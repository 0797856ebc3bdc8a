<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.oidproxy</groupId>
    <artifactId>oidproxy-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>oidproxy-config</artifactId>
  <description>Typed settings from flags, the environment and YAML.</description>

  <dependencies>
    <dependency>
      <groupId>dev.oidproxy</groupId>
      <artifactId>oidproxy-objectid</artifactId>
    </dependency>
    <dependency>
      <groupId>org.snakeyaml</groupId>
      <artifactId>snakeyaml-engine</artifactId>
      <version>3.2</version>
    </dependency>
    <dependency>
      <groupId>org.bouncycastle</groupId>
      <artifactId>bcpkix-jdk18on</artifactId>
    </dependency>
  </dependencies>
</project>
