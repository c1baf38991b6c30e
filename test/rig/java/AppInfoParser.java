package org.apache.kafka.common.utils;

/** The file connectors of 4.3 ask this class for their version, and Kafka 4.4 moved it. */
public class AppInfoParser {
  public static String getVersion() {
    return org.apache.kafka.common.utils.internals.AppInfoParser.getVersion();
  }
}
