<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="zae-compat" tests="6" skipped="0" failures="0" errors="0">
    <testsuite name="over-admission/one-batch" tests="6" skipped="0" errors="0" failures="0">
        <properties>
            <property name="harness" value="zae-compat 0.2.0"/>
            <property name="store" value="embedded"/>
            <property name="seed" value="0"/>
            <property name="builds" value="0.14.0 sha256:5b6847a87af33c16be0deaaf2f37f0b49f39416127dd6c56598f800ae2cff573; 0.15.1 sha256:ae9ae830bb748d0a9465a83d82de0fe399b52ed0b73e50c524a9f43e63cf44cf; 0.16.0 sha256:226126b0d246d517f8a85dd72ac8e9aff72cff83a133bffee3a1c25b0f0ab9b4; 0.17.0 (candidate) sha256:bddb2f24246f987e078176df5e63a41a56b6b97400146c1227c4087e6f47b3f2"/>
        </properties>
        <testcase name="over-admission/one-batch/client=0.15.1,aggregator=0.17.0/lambda=new" classname="over-admission/one-batch"/>
        <testcase name="over-admission/one-batch/client=0.16.0,aggregator=0.17.0/lambda=new" classname="over-admission/one-batch"/>
        <testcase name="over-admission/one-batch/client=0.17.0,aggregator=0.14.0/lambda=old" classname="over-admission/one-batch"/>
        <testcase name="over-admission/one-batch/client=0.17.0,aggregator=0.15.1/lambda=new" classname="over-admission/one-batch"/>
        <testcase name="over-admission/one-batch/client=0.17.0,aggregator=0.16.0/lambda=new" classname="over-admission/one-batch"/>
        <testcase name="over-admission/one-batch/client=0.17.0,aggregator=0.17.0/lambda=new" classname="over-admission/one-batch"/>
    </testsuite>
</testsuites>
