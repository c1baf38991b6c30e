import { Acls } from './acls.ts';
import { type Connector, type ConnectorSpec, newConnector } from './connector.ts';
import { type Group, type GroupSpec, newGroup } from './group.ts';
import { Topic, type TopicSpec } from './topic.ts';
import type { Flow, Level } from './traffic.ts';
import type { Age, World } from './world.ts';

export type ClusterKind = 'Basic' | 'Standard' | 'Enterprise' | 'Dedicated' | 'Freight';
export type Network = 'PUBLIC' | 'PRIVATE_LINK' | 'PRIVATE_NETWORK_INTERFACE';

export interface ClusterSpec extends Age {
  id?: string;
  name?: string;
  /** Dedicated by default, the only kind that reports lag over REST. */
  kind?: ClusterKind;
  /** CKUs, or the eCKUs in use. */
  units?: number;
  cloud?: string;
  region?: string;
  /** Public by default. On any other, the environment's registry and Flink have private hosts in this region. */
  network?: Network;
  /** A real broker's `host:port`. Without it the cluster names no bootstrap address. */
  bootstrap?: string;
  /** The older Basic and Standard prices: a base fee and partitions, in place of eCKUs. */
  paysPerPartition?: boolean;
}

/** A principal's load on the cluster, beyond what the topics that name it account for. */
export interface Client {
  principal: string;
  requestBytes?: Flow;
  responseBytes?: Flow;
  requests?: Flow;
  connections?: Level;
}

export interface Mirror {
  topic: string;
  sourceTopic: string;
  status: string;
  lag: number;
}

/** A cluster link, which lives on its destination. */
export interface Link {
  name: string;
  source: Cluster;
  state: string;
  mirrors: Mirror[];
}

export class Cluster {
  readonly id: string;
  readonly crn: string;
  name: string;
  kind: ClusterKind;
  units: number;
  cloud: string;
  region: string;
  network: Network;
  bootstrap: string | undefined;
  paysPerPartition: boolean;
  createdAt: number;
  readonly topics = new Map<string, Topic>();
  /** Their past still shows in metrics and bills. */
  readonly deletedTopics: Topic[] = [];
  readonly groups = new Map<string, Group>();
  readonly acls = new Acls();
  readonly clients: Client[] = [];
  readonly connectors = new Map<string, Connector>();
  /** They stay on the bill for the days that they ran. */
  readonly deletedConnectors: Connector[] = [];
  readonly links = new Map<string, Link>();
  readonly tableflowTopics = new Map<string, { suspended: boolean }>();
  readonly #world: World;

  constructor(
    world: World,
    readonly environment: { id: string; crn: string },
    spec: ClusterSpec,
  ) {
    this.#world = world;
    this.id = spec.id ?? world.nextId('lkc');
    this.crn = `${environment.crn}/cloud-cluster=${this.id}`;
    this.name = spec.name ?? `cluster-${this.id.replace('lkc-', '')}`;
    this.kind = spec.kind ?? 'Dedicated';
    this.units = spec.units ?? (this.kind === 'Dedicated' ? 2 : 1);
    this.cloud = spec.cloud ?? 'AWS';
    this.region = spec.region ?? 'us-east-1';
    this.network = spec.network ?? 'PUBLIC';
    this.bootstrap = spec.bootstrap;
    this.paysPerPartition = spec.paysPerPartition ?? false;
    this.createdAt = world.birthOf(spec);
  }

  crnOf(kind: 'topic' | 'group' | 'transactional-id', name: string): string {
    return `${this.crn}/kafka=${this.id}/${kind}=${name}`;
  }

  addTopic(name: string, spec: TopicSpec = {}): Topic {
    const topic = new Topic(this.#world, name, spec);
    if (topic.deletedAt === undefined) this.topics.set(name, topic);
    else this.deletedTopics.push(topic);
    return topic;
  }

  topic(name: string): Topic {
    const topic = this.topics.get(name);
    if (!topic) throw new RangeError(`Cluster ${this.id} has no topic named ${name}.`);
    return topic;
  }

  /** As on a broker, committed offsets go with the topic and its ACLs stay. */
  deleteTopic(name: string): void {
    const topic = this.topic(name);
    topic.deletedAt = this.#world.clock.now();
    this.topics.delete(name);
    this.deletedTopics.push(topic);
    for (const group of this.groups.values()) group.positions.delete(name);
  }

  everyTopicEver(): Topic[] {
    return [...this.topics.values(), ...this.deletedTopics];
  }

  addGroup(id: string, spec: GroupSpec = {}): Group {
    const group = newGroup(id, spec);
    this.groups.set(id, group);
    return group;
  }

  addConnector(name: string, spec: ConnectorSpec = {}): Connector {
    const usesKey = spec.config?.['kafka.auth.mode'] !== 'SERVICE_ACCOUNT';
    const config = {
      'cloud.environment': 'prod',
      'cloud.provider': this.cloud.toLowerCase(),
      'kafka.endpoint': `SASL_SSL://${this.bootstrap ?? '127.0.0.1:0'}`,
      'kafka.region': this.region,
      ...(usesKey && { 'kafka.api.key': 'simulated', 'kafka.api.secret': 'simulated' }),
      ...spec.config,
    };
    const connector = newConnector(this.#world, name, { ...spec, config });
    this.connectors.set(name, connector);
    return connector;
  }

  /** Mirrors a topic of `source` to this cluster, creating the link and the mirror topic. */
  addMirror(source: Cluster, sourceTopic: string, spec: Partial<Mirror> & { link?: string } = {}): Mirror {
    const { link: name = `from-${source.name}`, topic = sourceTopic, status = 'ACTIVE', lag = 0 } = spec;
    const link = this.links.get(name) ?? { name, source, state: 'ACTIVE', mirrors: [] };
    const mirror = { topic, sourceTopic, status, lag };
    link.mirrors.push(mirror);
    this.links.set(name, link);
    const { partitions, bytesIn, retainedBytes, createdAt } = source.topic(sourceTopic);
    const copy = this.topics.get(topic) ?? this.addTopic(topic, { partitions, bytesIn, retainedBytes, createdAt });
    if (status !== 'STOPPED') copy.mirroredBy = name;
    return mirror;
  }

  addTableflow(topic: string, { suspended = false } = {}): void {
    this.tableflowTopics.set(topic, { suspended });
  }
}
