import { type Document, isMap, isNode, isScalar, Scalar, visit } from 'yaml';
import { UsageError } from '../../model/errors.ts';
import type { Wave } from '../../model/waves.ts';
import { readUserYaml } from '../../settings/user-yaml.ts';

const MAX_FILE_BYTES = 8 * 2 ** 20;
const NAME = ['metadata', 'name'];
const TOPICS = ['spec', 'topics'];
const BATCH_SIZE = ['spec', 'defaultPolicies', 'promoteBatchSize'];

/** Starts every copy, so that one left from an earlier plan can be told from the user's own files. */
export const MANIFEST_MARK = '# Written by topicwise migrate waves.';

export interface KcpManifest {
  document: Document;
  name: string;
  /** kcp promotes the topics in batches, which would split a transaction group. */
  promotesInBatches: boolean;
}

export function readKcpManifest(path: string): KcpManifest {
  const { document, content, locate } = readUserYaml(path, 'the kcp manifest', MAX_FILE_BYTES);
  const refuse = (keys: string[], problem: string): UsageError =>
    new UsageError(`${locate(keys)}: ${problem}.`, 'Give the GatewayMigration manifest that you would run kcp with.');
  if (document.get('kind') !== 'GatewayMigration') throw refuse(['kind'], 'expected kind: GatewayMigration');
  const name = document.getIn(NAME);
  if (typeof name !== 'string' || name === '') throw refuse(NAME, 'expected metadata.name');
  if (!isMap(document.get('spec'))) throw refuse(['spec'], 'expected a spec section');

  const promotesInBatches = Number(Object(content).spec.defaultPolicies?.promoteBatchSize) > 0;
  if (promotesInBatches && !isScalar(document.getIn(BATCH_SIZE, true))) {
    throw refuse(
      BATCH_SIZE,
      'promoteBatchSize has to be changed for transaction groups, so write it here and not through an alias',
    );
  }
  const anchored = [NAME, TOPICS, BATCH_SIZE].find((keys) => holdsAnchor(document.getIn(keys, true)));
  if (anchored) throw refuse(anchored, `${anchored.join('.')} is replaced in each copy, so it cannot hold an anchor`);
  return { document, name, promotesInBatches };
}

/** The user's manifest with the wave's topics. Without `spec.topics`, kcp would cut over every mirror topic. */
export function manifestOf({ document, name, promotesInBatches }: KcpManifest, wave: Wave, label: string): string {
  const copy = document.clone();
  copy.setIn(NAME, `${name}-${label}`);
  copy.setIn(TOPICS, copy.createNode(wave.topics.map(quoted)));
  if (promotesInBatches && wave.transactionGroups.length > 0) copy.setIn(BATCH_SIZE, new Scalar('0'));
  return `${MANIFEST_MARK}\n\n${copy.toString({ lineWidth: 0 })}`;
}

/** Unquoted, a topic named 007 or null would not be read as text. */
function quoted(text: string): Scalar {
  return Object.assign(new Scalar(text), { type: Scalar.QUOTE_DOUBLE });
}

function holdsAnchor(node: unknown): boolean {
  let found = false;
  if (isNode(node))
    visit(node, {
      Value: (_, value) => {
        found ||= value.anchor !== undefined;
      },
    });
  return found;
}
