import type { Money } from './money.ts';

/** What the settings say about a team, apart from what it owns. */
export interface TeamDetails {
  costCentre?: string;
  /** Addresses, handles or channels, as the user wrote them. */
  contacts?: string[];
  monthlyBudget?: Money;
}

/** Two names with the same key are probably one team, spelt in two ways. */
export function spellingKey(team: string): string {
  return team.normalize('NFC').toLowerCase();
}
