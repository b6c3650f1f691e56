<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="zae-compat" tests="2" skipped="0" failures="0" errors="0">
    <testsuite name="stack/new-stack" tests="2" skipped="0" errors="0" failures="0">
        <properties>
            <property name="harness" value="zae-compat 0.1.0"/>
            <property name="store" value="embedded"/>
            <property name="seed" value="0"/>
            <property name="builds" value="0.16.0 sha256:226126b0d246d517f8a85dd72ac8e9aff72cff83a133bffee3a1c25b0f0ab9b4; 0.17.0 (candidate) sha256:bddb2f24246f987e078176df5e63a41a56b6b97400146c1227c4087e6f47b3f2"/>
        </properties>
        <testcase name="stack/new-stack/new=0.17.0/shape=no-provisioner" classname="stack/new-stack"/>
        <testcase name="stack/new-stack/new=0.17.0/shape=whole" classname="stack/new-stack"/>
    </testsuite>
</testsuites>
