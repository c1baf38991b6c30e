export { createTestTopics, type TopicCreation } from './create.ts';
export { type Sampling, sampleTopics } from './sample.ts';
