import { readFileSync } from 'node:fs';
import axe from 'axe-core';
import type { Browser, BrowserContextOptions, Locator, Page } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';

/**
 * A page for one test, which fails at its end on any console error or any request to anywhere but `base`.
 * `expectedErrors` matches the messages that the test causes on purpose.
 */
export async function openPage(
  browser: Browser,
  base: string,
  { expectedErrors, ...options }: BrowserContextOptions & { expectedErrors?: RegExp } = {},
): Promise<Page> {
  const context = await browser.newContext({ viewport: { width: 1024, height: 768 }, ...options });
  const page = await context.newPage();
  const problems: string[] = [];
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('console', (message) => {
    if (['error', 'warning'].includes(message.type()) && !expectedErrors?.test(message.text()))
      problems.push(message.text());
  });
  page.on('request', (request) => {
    if (!request.url().startsWith(base) && !/^(data|blob):/.test(request.url()))
      problems.push(`Request to ${request.url()}`);
  });
  onTestFinished(async () => {
    await context.close();
    expect(problems).toEqual([]);
  });
  return page;
}

/** Waits until the page has drawn what its address asks for. */
export async function settled(page: Page): Promise<void> {
  await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))));
  await page.waitForFunction(() => document.querySelector('h1') && !document.querySelector('[aria-busy="true"]'));
}

/** The text of each cell in the body of a table, by row. */
export async function rowsOf(page: Page, label: string): Promise<string[][]> {
  await settled(page);
  const rows = await page.locator(`table[aria-label="${label}"] > tbody > tr`).allInnerTexts();
  // As rendered, a tab stands between two cells.
  return rows.map((row) => row.split('\t').map((cell) => cell.trim()));
}

export async function downloaded(page: Page, button: Locator): Promise<{ name: string; text: string }> {
  const [download] = await Promise.all([page.waitForEvent('download'), button.click()]);
  return { name: download.suggestedFilename(), text: readFileSync(await download.path(), 'utf8') };
}

export async function seriousAxeFindings(page: Page, onlyRules?: string[]): Promise<string[]> {
  // The page's own policy forbids an added script element, and evaluation is outside it.
  if (!(await page.evaluate('"axe" in window'))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(
    (runOnly) => (window as unknown as { axe: typeof axe }).axe.run({ resultTypes: ['violations'], runOnly }),
    onlyRules,
  );
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
}
