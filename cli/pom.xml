<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.oidproxy</groupId>
    <artifactId>oidproxy-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>oidproxy-cli</artifactId>
  <description>The commands.</description>

  <dependencies>
    <dependency>
      <groupId>dev.oidproxy</groupId>
      <artifactId>oidproxy-proxy</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.oidproxy</groupId>
      <artifactId>oidproxy-lab</artifactId>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>runtime</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <outputFile>${project.build.directory}/oidproxy.jar</outputFile>
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <filters>
                <filter>
                  <artifact>*:*</artifact>
                  <excludes>
                    <exclude>**/module-info.class</exclude>
                    <exclude>META-INF/*.MF</exclude>
                    <exclude>META-INF/*.SF</exclude>
                    <exclude>META-INF/*.RSA</exclude>
                    <exclude>META-INF/*.DSA</exclude>
                    <exclude>META-INF/INDEX.LIST</exclude>
                    <exclude>META-INF/io.netty.versions.properties</exclude>
                    <exclude>META-INF/native-image/**</exclude>
                  </excludes>
                </filter>
                <!-- Of BouncyCastle's 9 MB, only what reads a private key. PackagedKeysIT fails if a class is missing. -->
                <filter>
                  <artifact>org.bouncycastle:*</artifact>
                  <includes>
                    <include>META-INF/LICENSE*</include>
                    <!-- PEM and ASN.1. -->
                    <include>org/bouncycastle/openssl/**</include>
                    <include>org/bouncycastle/pkcs/*</include>
                    <include>org/bouncycastle/operator/*</include>
                    <include>org/bouncycastle/util/**</include>
                    <include>org/bouncycastle/asn1/*</include>
                    <include>org/bouncycastle/asn1/pkcs/*</include>
                    <include>org/bouncycastle/asn1/misc/*</include>
                    <include>org/bouncycastle/asn1/x9/*</include>
                    <include>org/bouncycastle/asn1/x509/AlgorithmIdentifier*</include>
                    <include>org/bouncycastle/asn1/x509/DSAParameter*</include>
                    <include>org/bouncycastle/asn1/x509/SubjectPublicKeyInfo*</include>
                    <include>org/bouncycastle/asn1/sec/ECPrivateKey*</include>
                    <include>org/bouncycastle/**/*ObjectIdentifiers.class</include>
                    <!-- Ciphers and key derivation. The provider leaves out each algorithm whose classes are absent. -->
                    <include>org/bouncycastle/crypto/*</include>
                    <include>org/bouncycastle/crypto/constraints/*</include>
                    <include>org/bouncycastle/crypto/digests/*</include>
                    <include>org/bouncycastle/crypto/engines/*</include>
                    <include>org/bouncycastle/crypto/fpe/*</include>
                    <include>org/bouncycastle/crypto/generators/*</include>
                    <include>org/bouncycastle/crypto/io/*</include>
                    <include>org/bouncycastle/crypto/macs/*</include>
                    <include>org/bouncycastle/crypto/modes/**</include>
                    <include>org/bouncycastle/crypto/paddings/*</include>
                    <include>org/bouncycastle/crypto/params/*</include>
                    <include>org/bouncycastle/crypto/util/DigestFactory*</include>
                    <include>org/bouncycastle/jcajce/*</include>
                    <include>org/bouncycastle/jcajce/io/*</include>
                    <include>org/bouncycastle/jcajce/spec/*</include>
                    <include>org/bouncycastle/jcajce/util/*</include>
                    <include>org/bouncycastle/jcajce/provider/digest/DigestAlgorithmProvider*</include>
                    <include>org/bouncycastle/jcajce/provider/digest/SHA1*</include>
                    <include>org/bouncycastle/jcajce/provider/symmetric/AES*</include>
                    <include>org/bouncycastle/jcajce/provider/symmetric/ARC4*</include>
                    <include>org/bouncycastle/jcajce/provider/symmetric/Blowfish*</include>
                    <include>org/bouncycastle/jcajce/provider/symmetric/DES*</include>
                    <include>org/bouncycastle/jcajce/provider/symmetric/RC2*</include>
                    <include>org/bouncycastle/jcajce/provider/symmetric/SM4*</include>
                    <include>org/bouncycastle/jcajce/provider/symmetric/OpenSSLPBKDF*</include>
                    <include>org/bouncycastle/jcajce/provider/symmetric/PBE*</include>
                    <include>org/bouncycastle/jcajce/provider/symmetric/SCRYPT*</include>
                    <include>org/bouncycastle/jcajce/provider/symmetric/Symmetric*</include>
                    <include>org/bouncycastle/jcajce/provider/symmetric/util/*</include>
                    <!-- The provider, and what its constructor names. -->
                    <include>org/bouncycastle/jce/provider/BouncyCastleProvider*</include>
                    <include>org/bouncycastle/jcajce/provider/config/*</include>
                    <include>org/bouncycastle/jcajce/provider/util/*</include>
                    <include>org/bouncycastle/jcajce/provider/asymmetric/util/*</include>
                    <include>org/bouncycastle/jcajce/provider/asymmetric/lms/*KeyFactorySpi*</include>
                    <include>org/bouncycastle/jcajce/provider/asymmetric/xmss/*KeyFactorySpi*</include>
                    <include>org/bouncycastle/pqc/jcajce/provider/*/*KeyFactorySpi*</include>
                  </includes>
                </filter>
              </filters>
              <transformers>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ServicesResourceTransformer"/>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ManifestResourceTransformer">
                  <mainClass>dev.oidproxy.cli.Main</mainClass>
                  <manifestEntries>
                    <Implementation-Title>oidproxy</Implementation-Title>
                    <Implementation-Version>${project.version}</Implementation-Version>
                    <Multi-Release>true</Multi-Release>
                    <!-- Netty and the compressors load native code, of which Java 24 and later would warn. -->
                    <Enable-Native-Access>ALL-UNNAMED</Enable-Native-Access>
                  </manifestEntries>
                </transformer>
              </transformers>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- The launcher's build skips the tests, and so neither builds the testkit nor fetches its libraries. -->
    <profile>
      <id>with-testkit</id>
      <activation>
        <property>
          <name>!maven.test.skip</name>
        </property>
      </activation>
      <dependencies>
        <dependency>
          <groupId>dev.oidproxy</groupId>
          <artifactId>oidproxy-testkit</artifactId>
          <scope>test</scope>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
