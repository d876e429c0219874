import { execFileSync } from 'node:child_process';
import { defineConfig } from '@playwright/test';

const chromium = process.env.CHROMIUM ?? execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim();

export default defineConfig({
  globalSetup: './demo.js',
  outputDir: '../../build/browser-tests',
  reporter: 'list',
  forbidOnly: true,
  workers: 2,
  timeout: 180_000,
  expect: { timeout: 30_000, toPass: { timeout: 60_000, intervals: [200, 500, 1000] } },
  use: {
    viewport: { width: 1440, height: 900 },
    timezoneId: 'Asia/Kolkata',
    actionTimeout: 30_000,
    screenshot: 'only-on-failure',
    launchOptions: { executablePath: chromium, args: ['--disable-quic'] },
  },
});
