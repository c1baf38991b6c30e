export interface TeamProfile {
  team: string;
  /** The first part of its topics' names. */
  domain: string;
  /** Globs for its topics from before the naming convention. */
  olderNames: string[];
  services: string[];
  /** Each entity's events. Every pair is a topic. */
  streams: Record<string, string[]>;
  /** GiB a day on its quietest and its busiest topic. */
  volume: [number, number];
}

/** The teams of an online shop that write to the main cluster. */
export const PRODUCT_TEAMS: TeamProfile[] = [
  {
    team: 'Checkout',
    domain: 'checkout',
    olderNames: ['orders*', 'cart-*'],
    services: ['checkout-api', 'order-router', 'promotions-engine'],
    streams: {
      cart: ['created', 'updated', 'abandoned', 'merged'],
      order: ['placed', 'confirmed', 'amended', 'cancelled', 'completed'],
      coupon: ['issued', 'redeemed', 'expired'],
      quote: ['requested', 'priced'],
      session: ['started', 'timed-out'],
      'gift-card': ['sold', 'charged'],
      return: ['requested', 'approved', 'rejected'],
    },
    volume: [0.5, 90],
  },
  {
    team: 'Payments',
    domain: 'payments',
    olderNames: ['payments', 'billing-*', 'month-end-*'],
    services: ['payment-gateway', 'ledger-writer', 'invoice-service'],
    streams: {
      authorization: ['requested', 'approved', 'declined'],
      capture: ['requested', 'settled', 'failed'],
      refund: ['requested', 'settled'],
      invoice: ['issued', 'paid', 'overdue'],
      ledger: ['entries', 'balances'],
      payout: ['scheduled', 'sent'],
      chargeback: ['opened', 'resolved'],
      fx: ['rates'],
    },
    volume: [0.3, 60],
  },
  {
    team: 'Fulfilment',
    domain: 'fulfilment',
    olderNames: ['wms-*'],
    services: ['warehouse-sync', 'carrier-gateway', 'route-planner'],
    streams: {
      stock: ['reserved', 'released', 'counted', 'levels'],
      pick: ['assigned', 'completed', 'short'],
      parcel: ['packed', 'labelled', 'scanned', 'delivered', 'lost'],
      vehicle: ['positions', 'arrivals'],
      slot: ['booked', 'released'],
      'purchase-order': ['raised', 'received'],
      robot: ['telemetry', 'faults'],
    },
    volume: [0.5, 140],
  },
  {
    team: 'Catalogue',
    domain: 'catalogue',
    olderNames: ['pim-*'],
    services: ['product-service', 'pricing-service', 'media-pipeline'],
    streams: {
      product: ['created', 'updated', 'retired', 'snapshots'],
      price: ['changed', 'scheduled', 'competitor-samples'],
      image: ['uploaded', 'resized'],
      review: ['submitted', 'moderated'],
      seller: ['onboarded', 'feeds', 'suspended'],
      category: ['updated'],
    },
    volume: [0.2, 70],
  },
  {
    team: 'Identity',
    domain: 'identity',
    olderNames: ['customers', 'sso-*'],
    services: ['account-service', 'consent-service'],
    streams: {
      account: ['registered', 'verified', 'updated', 'closed'],
      login: ['succeeded', 'failed', 'challenged'],
      consent: ['granted', 'withdrawn'],
      device: ['enrolled', 'revoked'],
      erasure: ['requested', 'completed'],
    },
    volume: [0.1, 25],
  },
  {
    team: 'Risk',
    domain: 'risk',
    olderNames: ['fraud-*'],
    services: ['fraud-scorer', 'case-manager'],
    streams: {
      signal: ['device', 'velocity', 'geo', 'behaviour'],
      score: ['computed', 'overridden'],
      case: ['opened', 'escalated', 'closed'],
      rule: ['published', 'hits'],
      blocklist: ['snapshots'],
    },
    volume: [0.3, 110],
  },
];

/** The teams that write to the analytics cluster. */
export const DATA_TEAMS: TeamProfile[] = [
  {
    team: 'Search',
    domain: 'search',
    olderNames: ['solr-*'],
    services: ['search-api', 'indexer', 'ranker'],
    streams: {
      query: ['issued', 'rewritten', 'empty'],
      result: ['shown', 'clicked'],
      index: ['upserts', 'deletes', 'snapshots'],
      suggestion: ['shown', 'accepted'],
      feature: ['product', 'shopper'],
      recommendation: ['served', 'clicked'],
    },
    volume: [1, 160],
  },
  {
    team: 'Growth',
    domain: 'growth',
    olderNames: ['clicks', 'campaign-*'],
    services: ['web-tracker', 'campaign-service', 'experiment-service'],
    streams: {
      page: ['viewed', 'scrolled', 'timings'],
      app: ['opened', 'screens', 'crashes'],
      email: ['sent', 'opened', 'bounced', 'unsubscribed'],
      push: ['sent', 'opened'],
      experiment: ['assigned', 'exposed'],
      referral: ['sent', 'converted'],
    },
    volume: [0.5, 130],
  },
  {
    team: 'Data Platform',
    domain: 'lake',
    olderNames: ['cdc.*'],
    services: ['lake-loader', 'flink-runner', 'connect-runner'],
    streams: {
      sessions: ['raw', 'stitched'],
      orders: ['enriched', 'hourly'],
      revenue: ['by-minute', 'by-region'],
      inventory: ['snapshots', 'forecast'],
      quality: ['checks', 'alerts'],
      lineage: ['events'],
    },
    volume: [0.5, 80],
  },
];

export const TEAMS = [...PRODUCT_TEAMS, ...DATA_TEAMS];
