/**
 * Stands in for ajv in the bundle and in tests. The Kafka library sets it up on import, which is a tenth of a command's start, to
 * check the options of clients that we never make.
 */
export class Ajv2020 {
  addKeyword() {}

  compile() {
    return () => {
      throw new Error("The Kafka library's clients cannot be used while ajv is left out of the bundle");
    };
  }
}
