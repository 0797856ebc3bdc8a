<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>archive</id>
  <formats>
    <format>tar.gz</format>
  </formats>
  <files>
    <file>
      <source>${root}/oidproxy</source>
      <fileMode>0755</fileMode>
    </file>
    <file>
      <source>${root}/cli/target/oidproxy.jar</source>
      <fileMode>0644</fileMode>
    </file>
    <file>
      <source>${manuals}/oidproxy.1.gz</source>
      <outputDirectory>man/man1</outputDirectory>
      <fileMode>0644</fileMode>
    </file>
    <file>
      <source>${manuals}/oidproxy.bash</source>
      <outputDirectory>completion</outputDirectory>
      <fileMode>0644</fileMode>
    </file>
  </files>
  <fileSets>
    <!-- In the layout of the checkout, so that the links between them hold. -->
    <fileSet>
      <directory>${root}</directory>
      <outputDirectory>.</outputDirectory>
      <fileMode>0644</fileMode>
      <directoryMode>0755</directoryMode>
      <includes>
        <include>README.md</include>
        <include>LICENSE</include>
        <include>docs/**</include>
        <include>config/*.yaml</include>
        <include>deploy/compose/**</include>
        <include>deploy/haproxy/**</include>
        <include>deploy/kubernetes/**</include>
        <include>deploy/prometheus/**</include>
        <include>deploy/systemd/**</include>
      </includes>
    </fileSet>
  </fileSets>
</assembly>
